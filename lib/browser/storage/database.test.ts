import 'fake-indexeddb/auto';
import { readFileSync } from 'node:fs';
import { openDB } from 'idb';
import { expect, test, vi } from 'vitest';
import { byEpisode, readReviews, reviewLines, type Review } from '@/lib/core/episodes/review';
import { memoryFile } from '@/lib/core/files/source';
import { parseBackup } from '@/lib/core/workspace/backup';
import { storedWorkspace } from './backup';
import { loadReviews } from './reviews';

vi.mock('./news', () => ({}));

// Both were downloaded from a dashboard with storage version 2, whose backup lists records as stored.
const BACKUP = readFileSync('test/stored/workspace-1.json', 'utf8');
const REVIEWS = readFileSync('test/stored/reviews.jsonl', 'utf8');

test('what storage version 2, its backup and its review file hold all comes back', async () => {
  const written = JSON.parse(BACKUP) as Record<'releases' | 'edits' | 'reviews', object[]>;
  const old = await openDB('waybill', 2, {
    upgrade(db) {
      const store = (
        name: string,
        keyPath?: string | string[],
      ): ReturnType<typeof db.createObjectStore> => db.createObjectStore(name, { keyPath });
      for (const name of ['files', 'signers', 'keys']) store(name);
      store('releases', 'fingerprint');
      store('specs', 'name');
      store('mappings', 'shape');
      store('edits', ['fingerprint', 'id']).createIndex('fingerprint', 'fingerprint');
      store('reviews', ['fingerprint', 'review.episode_id']);
    },
  });
  for (const name of ['releases', 'edits', 'reviews'] as const)
    for (const record of written[name]) await old.put(name, record);
  old.close();

  const stored = await storedWorkspace();
  expect(stored).toMatchObject({ releases: written.releases, edits: written.edits });
  const backup = parseBackup('workspace-1.json', BACKUP);
  expect(backup).toEqual({ ...stored, reviews: expect.arrayContaining(stored.reviews) as object });
  expect(backup.reviews).toHaveLength(4);

  const lines = REVIEWS.trim()
    .split('\n')
    .map((line) => JSON.parse(line) as object);
  const linesOf = (reviews: Review[]): object[] =>
    ['EP-11', 'EP-10'].flatMap((id) =>
      reviewLines(byEpisode(reviews).get(id) ?? { mark: undefined, notes: [] }),
    );
  expect(linesOf(await loadReviews('d598b0052a08'))).toMatchObject(lines);
  expect(linesOf(await readReviews(memoryFile('reviews.jsonl', REVIEWS)))).toMatchObject(lines);
});
