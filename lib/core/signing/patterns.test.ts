import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matchesPatterns } from './patterns';

it('agrees with the equivalent regular expression', () => {
  const patterns = fc.string({ unit: fc.constantFrom('a', 'b', '*', '?'), maxLength: 6 });
  const texts = fc.string({ unit: fc.constantFrom('a', 'b'), maxLength: 6 });
  fc.assert(
    fc.property(patterns, texts, (pattern, text) => {
      const expression = new RegExp(`^${pattern.replaceAll('?', '.').replaceAll('*', '.*')}$`);
      expect(matchesPatterns([pattern], text)).toBe(expression.test(text));
    }),
    { seed: 42, numRuns: 2000 },
  );
});

it('lets a negation win in any order, and never match by itself', () => {
  expect(matchesPatterns(['*', '!a'], 'a')).toBe(false);
  expect(matchesPatterns(['!a', '*'], 'a')).toBe(false);
  expect(matchesPatterns(['!a', '*'], 'b')).toBe(true);
  expect(matchesPatterns(['!a'], 'b')).toBe(false);
});
