import { expect, test } from 'vitest';
import { lineDiff } from './line-diff';

const SIGNS = { same: ' ', removed: '-', added: '+' };

function shown(before: string, after: string): string[] {
  return lineDiff(before, after).flatMap(({ lines, isFolded }) =>
    isFolded
      ? [`${lines.length} folded`]
      : lines.map(
          ({ side, parts }) =>
            SIGNS[side] +
            parts.map(({ text, isChanged }) => (isChanged ? `[${text}]` : text)).join(''),
        ),
  );
}

test('the changed word is marked, and lines far from it are folded', () => {
  const text = (limit: number): string => `a\nb\nc\nd\nthe limit is ${limit}\ne`;
  expect(shown(text(5), text(7).replaceAll('\n', '\r\n'))).toEqual([
    '2 folded',
    ' c',
    ' d',
    '-the limit is [5]',
    '+the limit is [7]',
    ' e',
  ]);
});

test('a line that has little in common with the old one is marked whole', () => {
  expect(shown('one thing', 'quite another')).toEqual(['-one thing', '+quite another']);
  expect(shown('', 'new')).toEqual(['+new']);
});
