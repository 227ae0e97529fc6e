import { expect, test } from 'vitest';
import { listFirst } from './words';

test('a long list is cut, and says how much is left out', () => {
  const names = Array.from({ length: 1002 }, (_, index) => `s${index}`);
  expect(listFirst(names, 2)).toBe('s0, s1 and 1,000 more');
  expect(listFirst(names.slice(0, 2), 2, '; ')).toBe('s0; s1');
});
