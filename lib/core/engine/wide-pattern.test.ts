import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileWidePattern } from './wide-pattern';

test('finds what RegExp finds', () => {
  const { pattern } = fc.letrec<{ pattern: string }>((tie) => ({
    pattern: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom('a', 'b', '.', '[^a]', '\\d', '^', '$', '\\b', '😀', '[\\]a]'),
      fc.tuple(tie('pattern'), fc.constantFrom('', '|'), tie('pattern')).map((all) => all.join('')),
      fc
        .tuple(fc.constantFrom('?=', '?!', '?<=', '?<!'), tie('pattern'))
        .map(([kind, inner]) => `(?:(${kind}${inner})[^])`),
      fc
        .tuple(tie('pattern'), fc.constantFrom('*', '+?', '?', '{2}', '{1,3}', '{2,}'))
        .map(([inner, count]) => `(${inner})${count}`),
    ),
  }));
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', '1', ' ', ']'), maxLength: 6 });
  fc.assert(
    fc.property(pattern, texts, (source, text) => {
      expect(compileWidePattern(source)(text)).toBe(new RegExp(source, 'u').test(text));
    }),
    { numRuns: 2_000 },
  );
});

test('neither backtracks nor counts without end', () => {
  expect(compileWidePattern('^(?=a)(a+)+$')(`${'a'.repeat(200)}!`)).toBe(false);
  expect(() => compileWidePattern('((){99999}){99999}')('a')).toThrow('too long');
});
