import { own } from '../../collections';
import { isJsonObject, type Json, type JsonObject } from '../../format/json';
import { valueAt, type JsonPath } from '../../format/json-tree';
import { celMap, toCel } from './convert';

/** As `toCel`, but a number that the schema types as `number` is a `double` even when it is whole. */
export function toCelBy(schema: JsonObject, value: Json): unknown {
  const convert = (held: Json, given: readonly (Json | undefined)[]): unknown => {
    if (typeof held !== 'number' && (typeof held !== 'object' || held === null)) return held;
    const schemas = branchesOf(schema, given);
    if (schemas.length === 0) return toCel(held);
    if (typeof held === 'number') {
      const types = schemas.flatMap(({ type }) => type);
      return types.includes('number') && !types.includes('integer') ? held : toCel(held);
    }
    const within = (step: string | number): (Json | undefined)[] =>
      schemas.map((one) => partOf(one, step));
    return Array.isArray(held)
      ? held.map((item, index) => convert(item, within(index)))
      : celMap(held, (member, name) => convert(member, within(name)));
  };
  return convert(value, [schema]);
}

/** The schemas, and all that they refer to or offer as choices. */
function branchesOf(root: JsonObject, schemas: readonly (Json | undefined)[]): JsonObject[] {
  const found = new Set(schemas.filter(isJsonObject));
  for (const { $ref, anyOf, oneOf, allOf } of found) {
    const referred = typeof $ref === 'string' ? valueAt(root, pointerPath($ref)) : undefined;
    for (const branch of [referred, anyOf, oneOf, allOf].flat()) {
      if (isJsonObject(branch)) found.add(branch);
    }
  }
  return [...found];
}

function pointerPath(reference: string): JsonPath {
  const steps = reference.split('/').slice(1);
  return steps.map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));
}

function partOf(schema: JsonObject, step: string | number): Json | undefined {
  if (typeof step === 'number') return valueAt(schema, ['prefixItems', step]) ?? schema.items;
  const { properties, additionalProperties } = schema;
  return (isJsonObject(properties) ? own(properties, step) : undefined) ?? additionalProperties;
}
