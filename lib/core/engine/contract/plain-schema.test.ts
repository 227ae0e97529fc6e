import { validate, type Schema } from '@cfworker/json-schema';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Json } from '../../format/json';
import { surelyFits } from './plain-schema';

const name = fc.constantFrom('a', 'b', 'constructor');
const bound = fc.integer({ min: 0, max: 2 });
const typeName = fc.constantFrom('string', 'integer', 'number', 'null', 'array', 'object');

const { value, schema } = fc.letrec<{ value: Json; schema: Json }>((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom('', 'a', 'ab', '😀', 0, 1, 1.5, 3, null, true),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(name, tie('value'), { noNullPrototype: true }),
  ),
  schema: fc.oneof(
    { maxDepth: 2 },
    fc.boolean(),
    fc
      .array(
        fc.oneof(
          fc.tuple(fc.constant('type'), fc.oneof(typeName, fc.array(typeName, { maxLength: 2 }))),
          fc.tuple(fc.constantFrom('enum', 'required'), fc.array(name, { maxLength: 2 })),
          fc.tuple(fc.constantFrom('minimum', 'maximum', 'minLength', 'maxLength'), bound),
          fc.tuple(fc.constantFrom('minItems', 'maxItems', 'minProperties'), bound),
          fc.tuple(fc.constantFrom('items', 'additionalProperties', 'not'), tie('schema')),
          fc.tuple(fc.constant('properties'), fc.dictionary(name, tie('schema'))),
        ),
        { minLength: 1, maxLength: 2 },
      )
      .map((entries): Json => Object.fromEntries<Json>(entries)),
  ),
}));

test('the quick test accepts nothing that the validator refuses', () => {
  const accepted = fc
    .sample(fc.tuple(schema, value), { seed: 8, numRuns: 10_000 })
    .filter(([one, given]) => typeof one === 'object' && surelyFits(one)(given));
  expect(accepted.length).toBeGreaterThan(300);
  expect(
    accepted.filter(([one, given]) => !validate(given, one as Schema, '2020-12').valid),
  ).toEqual([]);
});
