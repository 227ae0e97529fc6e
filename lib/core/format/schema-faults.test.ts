import { expect, test } from 'vitest';
import type { JsonObject } from './json';
import { schemaFaults } from './schema-faults';

test.each<[JsonObject, string, boolean]>([
  [{ properties: { id: { type: 'strng' } } }, 's.properties.id.type is "strng", and must be', true],
  [{ properties: { id: 'string' } }, 's.properties.id is "string", and must be a schema', true],
  [{ items: { required: true } }, 's.items.required is true, and must be a list of names', true],
  [{ anyOf: [true, { minimum: '1' }] }, 's.anyOf.1.minimum is "1", and must be a number', true],
  [{ additionalProperties: 'false' }, 'is "false", and must be a schema', true],
  [{ requried: ['id'] }, 's.requried is no keyword, so it has no effect. Was required', false],
  [{ min_length: 1 }, 'Was minLength meant?', false],
])('%j', (schema, words, isCertain) => {
  expect(schemaFaults(schema, 's')).toEqual([
    { message: expect.stringContaining(words) as string, isCertain },
  ]);
});

test('annotations, other tools’ keywords and arguments named like keywords are no faults', () => {
  const argument = { type: ['string', 'null'], title: 'T', example: 1, nullable: true, const: 'a' };
  const schema = { $id: 'x', 'x-ui': { type: 1 }, properties: { type: argument, requried: true } };
  expect(schemaFaults(schema, 's')).toEqual([]);
});
