import { expect, it } from 'vitest';
import type { Json } from '../format/json';
import { marksOf, nestedDiff, type Marks } from './nested-diff';

function paths(marks: Marks): string[] {
  return [...marks].flatMap(([name, within]) =>
    within.size === 0 ? [name] : paths(within).map((path) => `${name}.${path}`),
  );
}

it.each<[string, Json, Json, string[]]>([
  ['a nested field', { a: 1, b: { c: 2, d: 3 } }, { b: { d: 4, c: 2 }, a: 1 }, ['b.d']],
  ['a field that only the other has', { a: 1 }, { a: 1, b: null }, ['b']],
  ['an item put in first', ['x', 'a', 'b'], ['a', 'b'], ['0']],
  ['a repeated item', [null, null], [null], ['1']],
  ['items that only moved', ['a', 'b', 'c'], ['b', 'a', 'c'], ['0', '1']],
  [
    'a field of an item that moved',
    [{ id: 1 }, { id: 2, n: 1 }],
    [{ id: 2, n: 5 }, { id: 1 }],
    ['1.n'],
  ],
  ['nothing within a value of another type', { a: 1 }, 'a', []],
])('marks %s', (_name, value, other, marked) => {
  expect(paths(marksOf(value, other))).toEqual(marked);
});

it('does not take the items after a new one for changed', () => {
  const rest = [{ id: 1 }, { id: 2 }];
  expect(nestedDiff(rest, [{ id: 0 }, ...rest])).toEqual([
    { path: '[1].id', field: 'id', before: undefined, after: 0 },
  ]);
});
