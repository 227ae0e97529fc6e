import fc from 'fast-check';
import { expect, test } from 'vitest';
import { appendJsonAt, removeJsonAt, renameJsonAt, setJsonAt, swapJsonItems } from './edit-json';
import { stringifyJson, type Json } from './json';
import { indentJson } from './layout-json';
import { parseJson } from './parse-json';

const ODD = '{"w":1.50,  "big": 9007199254740993, "s": "\\u00e9 NaN", "n": -Infinity, "l": [1, 2]}';

test('an edit leaves every other character as it was', () => {
  expect(setJsonAt(ODD, ['l', 1], 9223372036854775807n)).toBe(
    ODD.replace('2]', '9223372036854775807]'),
  );
  expect(setJsonAt(ODD, ['n'], 0)).toBe(ODD.replace('-Infinity', '0'));
  expect(setJsonAt(ODD, ['a', '__proto__'], 1)).toBe(
    ODD.replace(']}', '], "a": {"__proto__": 1}}'),
  );
  expect(removeJsonAt(ODD, ['big'])).toBe(ODD.replace('"big": 9007199254740993, ', ''));
  expect(removeJsonAt(ODD, ['l'])).toBe(ODD.replace(', "l": [1, 2]', ''));
  expect(removeJsonAt(ODD, ['absent', 0])).toBe(ODD);
  expect(renameJsonAt(ODD, ['w'], 'x"')).toBe(ODD.replace('"w"', '"x\\""'));
  expect(swapJsonItems(ODD, ['l'], 0)).toBe(ODD.replace('1, 2]', '2, 1]'));
  expect(appendJsonAt(ODD, ['w'], 2)).toBe(ODD.replace('1.50', '[1.50, 2]'));
});

test('a new member follows the layout around it', () => {
  expect(setJsonAt('{\r\n\t"a": 1\r\n}', ['b'], 2)).toBe('{\r\n\t"a": 1,\r\n\t"b": 2\r\n}');
  const long = 'x'.repeat(80);
  expect(appendJsonAt('{\n  "a": []\n}', ['a'], long)).toBe(`{\n  "a": [\n    "${long}"\n  ]\n}`);
});

test('setting and removing agree with the same change to the value', () => {
  const value = fc.jsonValue({ maxDepth: 2 }).map((one) => parseJson(JSON.stringify(one)));
  const members = fc.uniqueArray(fc.tuple(fc.string(), value), {
    selector: ([name]) => name,
    minLength: 1,
  });
  const property = fc.property(
    members,
    value,
    fc.nat(),
    fc.boolean(),
    (all, next, at, indented) => {
      const flat = stringifyJson(Object.fromEntries(all));
      const text = indented ? indentJson(flat) : flat;
      const name = all[at % all.length]?.[0] ?? '';
      const others: [string, Json][] = all.filter(([other]) => other !== name);
      const without = removeJsonAt(text, [name]);
      expect(parseJson(without)).toEqual(Object.fromEntries(others));
      for (const from of [text, without]) {
        expect(parseJson(setJsonAt(from, [name], next))).toEqual(
          Object.fromEntries([...others, [name, next]]),
        );
      }
    },
  );
  fc.assert(property, { seed: 7 });
});
