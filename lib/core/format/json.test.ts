import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { jsonEqual, stringifyJson, type Json } from './json';
import { indentJson, oneLineJson } from './layout-json';
import { formatMoney } from './money';
import { parseJson } from './parse-json';

const SEEDED = { seed: 11, numRuns: 300 };

describe('parseJson', () => {
  test('keeps neighbouring 64-bit integers apart, and small ones as numbers', () => {
    expect(parseJson('[9007199254740992,9007199254740993, -9223372036854775808, 7]')).toEqual([
      9007199254740992n,
      9007199254740993n,
      -9223372036854775808n,
      7,
    ]);
    expect(parseJson('9007199254740993')).toBe(9007199254740993n);
  });

  test('reads Python’s NaN and Infinity, but not inside strings', () => {
    expect(parseJson('[NaN, -Infinity, "NaN"]')).toEqual([NaN, -Infinity, 'NaN']);
  });

  test.each(['{"__proto__": 1}', '{"__proto__": 1, "long": 12345678901234567}'])(
    'keeps __proto__ in %s',
    (text) => {
      expect(Object.entries(parseJson(text) ?? {})[0]).toEqual(['__proto__', 1]);
    },
  );

  test.each([
    ['{"a": 1, "a": 2}', 'the key "a" is repeated (line 1, column 10)'],
    ['{"a" : 1, "a":2}', 'the key "a" is repeated'],
    ['{"a": [1,\n', 'cut short where a value should follow (line 2, column 1)'],
    ['{"a": 1} junk', 'more text after the end'],
    ['{"a": "b', 'cut short inside a string'],
    ['{"a": 01}', 'expected "," or "}"'],
    ['['.repeat(201) + ']'.repeat(201), 'nested more than 200 levels'],
  ])('refuses %j', (text, message) => {
    expect(() => parseJson(text)).toThrow(message);
  });

  test('agrees with JSON.parse on any value, by the careful path too', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const text = JSON.stringify(value);
        const [careful] = parseJson(`[${text}, NaN]`) as Json[];
        expect(JSON.parse(stringifyJson(careful))).toEqual(JSON.parse(text));
        expect(jsonEqual(parseJson(text), careful)).toBe(true);
      }),
      SEEDED,
    );
  });
});

describe('JSON layout', () => {
  test('indenting and joining again changes no token', () => {
    fc.assert(
      fc.property(fc.jsonValue(), (value) => {
        const text = JSON.stringify(value);
        expect(oneLineJson(indentJson(text))).toBe(text);
      }),
      SEEDED,
    );
  });

  test('keeps a number’s spelling and the line’s own spacing', () => {
    const line = '{"price": 1.50, "name": "a, b: \\u00e9"}';
    expect(oneLineJson(indentJson(line), line)).toBe(line);
  });
});

test.each([
  [1250, 'JPY', 'JPY 1,250'],
  [1250, 'KWD', 'KWD 1.250'],
  [-5, 'AUD', 'AUD -0.05'],
  [9007199254740993n, 'AUD', 'AUD 90,071,992,547,409.93'],
  [12.5, 'AUD', undefined],
])('formats %s in %s by its minor unit', (amount, currency, text) => {
  expect(formatMoney(amount, currency)).toBe(text);
});
