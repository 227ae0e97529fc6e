import { expect, test } from 'vitest';
import { putTogether, takeApart } from './parts';

const long = Array.from({ length: 2_500 }, (_, id) => ({ id }));

test.each([
  ['a long list', long, 3],
  ['an object with two', { name: 'x', steps: long, short: [1], more: long }, 6],
  ['a short list', [1, 2], 0],
  ['a map', new Map([['steps', long]]), 0],
  ['nothing', null, 0],
])('%s arrives as it was, and is not changed by being sent', (_name, answer, count) => {
  const before = structuredClone(answer);
  const { parts, rest } = structuredClone(takeApart(answer));
  expect(parts).toHaveLength(count);
  expect(putTogether(parts, rest)).toEqual(before);
  expect(answer).toEqual(before);
});
