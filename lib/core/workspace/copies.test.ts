import { expect, test } from 'vitest';
import { marksOf } from './copies';
import type { RecentRelease } from './workspace';

test('copies of one name are told apart, by their bytes only where nothing else does', () => {
  const counts = { tables: 0, tasks: 0, bytes: 0, openedAt: 0 };
  const copies: RecentRelease[] = [
    { fingerprint: 'a', source: 'yard' },
    { fingerprint: 'b', identity: { sample: 'b', digest: 'whole' } },
    { fingerprint: 'c', source: 'monday' },
    { fingerprint: 'd', source: 'yard-r-2.zip', releaseId: 'r-2', parent: 'r-1' },
  ].map((own) => ({ name: 'yard', releaseId: 'r-1', shape: '', ...counts, ...own }));
  expect(copies.map((copy) => marksOf(copy, copies))).toEqual([
    ['r-1', 'hash a'],
    ['r-1', 'hash whole'],
    ['monday', 'r-1'],
    ['yard-r-2.zip', 'edited from r-1'],
  ]);
});
