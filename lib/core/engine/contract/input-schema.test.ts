import { expect, test } from 'vitest';
import type { Json, JsonObject } from '../../format/json';
import { InputSchema } from './input-schema';

const LONG = 9007199254740992n;

function check(schema: JsonObject, value: Json): string | undefined {
  const root = { properties: { value: schema }, $defs: { id: { type: 'string' } } };
  return new InputSchema(root).check({ value });
}

test.each<[JsonObject, Json, Json]>([
  [{ type: 'integer' }, LONG + 1n, 1.5],
  [{ maximum: LONG }, LONG, LONG + 1n],
  [{ minimum: -LONG }, -LONG, -LONG - 1n],
  [{ enum: [LONG + 1n] }, LONG + 1n, LONG],
  [{ multipleOf: 3 }, LONG + 1n, LONG + 2n],
  [{ multipleOf: 2.5 }, LONG + 3n, LONG + 4n],
  [{ multipleOf: 0.01 }, -0.07, 0.075],
  [{ pattern: '^\\S+$' }, 'ab', 'a\u00a0b'],
  [{ uniqueItems: true }, [LONG, LONG + 1n], [LONG, LONG]],
  [{ type: 'string', format: 'date' }, 'not a date', 3],
  [{ required: ['a'], properties: { a: { default: 1 } } }, { a: 2 }, {}],
  [{ pattern: '^\\u00e9\\d{2}$' }, 'é12', 'é1'],
  [{ pattern: '^.{1,2000}$' }, 'a'.repeat(2000), 'a'.repeat(2001)],
  [{ pattern: '^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$' }, '-1.50', '-.'],
  [{ pattern: '^(a+)+$' }, 'aa', `${'a'.repeat(60)}!`],
  [{ properties: { format: { type: 'integer' }, pattern: false } }, { format: 1 }, { format: 'x' }],
  [{ const: { format: 'date' } }, { format: 'date' }, {}],
  [
    { patternProperties: { '^(x+)+\\.$': true }, additionalProperties: false },
    { 'xx.': 1 },
    { ['x'.repeat(60)]: 1 },
  ],
  [{ prefixItems: [{ $ref: '#/$defs/id' }], items: false }, ['a'], ['a', 'b']],
  [{ allOf: [{ properties: { a: true } }], unevaluatedProperties: false }, { a: 1 }, { b: 1 }],
])('schema %#', (schema, fits, fails) => {
  expect(check(schema, fits)).toBeUndefined();
  expect(check(schema, fails)).toMatch(/^args\.value/);
});

test('says what is wrong, and where', () => {
  expect(check({ required: ['id'] }, {})).toBe(
    'args.value: It does not have required property "id".',
  );
  expect(check({ additionalProperties: false }, { x: 1 })).toBe(
    'args.value.x: It is not allowed here.',
  );
  expect(check({ pattern: '^H' }, 'x')).toBe('args.value: String does not match the pattern "^H".');
});

test.each<[JsonObject, string]>([
  [{ $ref: 'other.json' }, 'points at nothing'],
  [{ pattern: '(a)\\1' }, 'cannot be used'],
])('a schema that cannot be used is a fault of the tool: %j', (schema, reason) => {
  expect(new InputSchema(schema).problem).toContain(reason);
  expect(() => check(schema, 'a')).toThrow(reason);
});

test('references that multiply or circle are cut off', () => {
  const level = (index: number): Json => ({ $ref: `#/$defs/${index}` });
  const levels = Array.from({ length: 50 }, (_, index) => ({
    allOf: [level(index + 1), level(index + 1)],
  }));
  const $defs = Object.fromEntries([...levels, true].entries());
  expect(() => new InputSchema({ $ref: '#/$defs/0', $defs }).check({})).toThrow(
    'too many references',
  );
  expect(() => new InputSchema({ $ref: '#' }).check({})).toThrow('input_schema');
});
