import fc from 'fast-check';
import { expect, test } from 'vitest';
import { schemaPattern } from './patterns';

test.each(['\\s', '\\S', '[\\s]', '[\\S]', '[^\\S\\n]', '.', '\\w', '\\d', '[^]'])(
  '%s takes the characters that it does in ECMA-262',
  (atom) => {
    const [ours, theirs] = [schemaPattern(`^${atom}$`), new RegExp(`^${atom}$`, 'u')];
    const codes = [...Array(0x3100).keys(), 0xfefe, 0xfeff, 0xff00, 0x1f600, 0x10ffff];
    const texts = codes.map((code) => String.fromCodePoint(code));
    expect(texts.filter((text) => ours(text) !== theirs.test(text))).toEqual([]);
  },
);

test('finds what RegExp finds', () => {
  const atoms = String.raw`a . \s \S \. \\ [.] [\s-] [-\S] [^\s,] [\b] [[] [\]\s] [] [^] ^ $ \b \v \0 \cJ
    \ud83d\ude00 [\ud83d\ude00a] \u{1f600} 😀 \p{L} \P{Lu} \p{Script=Latin} (?<n>a|\s) [\\s] [a\-\s] [+--\s]`;
  const parts = fc.tuple(
    fc.constantFrom(...atoms.split(/\s+/)),
    fc.constantFrom('', '', '+', '*?', '{2}'),
  );
  const pattern = fc
    .array(parts, { maxLength: 3 })
    .map((all) => all.map(([atom, count]) => `(?:${atom})${count}`).join(''));
  const unit = fc.constantFrom(...Array.from('as.,-[]\\ \n\r\v\b\0\u00a0\u2028\ufeff😀É'));
  fc.assert(
    fc.property(pattern, fc.string({ unit, maxLength: 3 }), (source, text) => {
      const unnamed = source.replaceAll('?<n>', '');
      expect(schemaPattern(`^${source}`)(text)).toBe(new RegExp(`^${unnamed}`, 'u').test(text));
    }),
    { numRuns: 5_000 },
  );
});

test('what only some engines take has one answer', () => {
  expect(schemaPattern('^(?i:ab)$')('AB')).toBe(true);
  expect(schemaPattern('^(?:(?<n>a)|(?<n>b))(?!c)')('b')).toBe(true);
  expect(() => schemaPattern('(?i:a)(?!c)')).toThrow('sets flags');
});
