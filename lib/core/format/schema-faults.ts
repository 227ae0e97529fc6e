import { own } from '../collections';
import { likelyWord } from '../near-miss';
import { isInteger, isJsonObject, stringifyJson, type Json } from './json';

/** A place in a JSON Schema that a validator would read otherwise than its author meant. */
export interface SchemaFault {
  message: string;
  /** False for an unknown keyword, which JSON Schema allows and ignores. */
  isCertain: boolean;
}

interface Rule {
  wants: string;
  holds: (value: Json) => boolean;
  /** The schemas inside the value, by the step that leads to each. */
  parts?: (value: Json) => [string, Json][];
}

const TYPES = ['string', 'integer', 'number', 'boolean', 'object', 'array', 'null'];

const isSchema = (value: Json): boolean => typeof value === 'boolean' || isJsonObject(value);
const isType = (value: Json): boolean => typeof value === 'string' && TYPES.includes(value);
const members = (value: Json): [string, Json][] =>
  Object.entries(value as object).map(([name, part]) => [`.${name}`, part as Json]);

const SCHEMA: Rule = { wants: 'a schema', holds: isSchema, parts: (value) => [['', value]] };
const SCHEMA_LIST: Rule = { wants: 'a list of schemas', holds: Array.isArray, parts: members };

const RULES_BY_KEYWORDS: Record<string, Rule> = {
  type: {
    wants: `one of ${TYPES.join(', ')}`,
    holds: (value) => isType(value) || (Array.isArray(value) && value.every(isType)),
  },
  required: {
    wants: 'a list of names',
    holds: (value) => Array.isArray(value) && value.every((name) => typeof name === 'string'),
  },
  enum: { wants: 'a list', holds: Array.isArray },
  'pattern $ref': { wants: 'text', holds: (value) => typeof value === 'string' },
  uniqueItems: { wants: 'true or false', holds: (value) => typeof value === 'boolean' },
  'minimum maximum exclusiveMinimum exclusiveMaximum multipleOf': {
    wants: 'a number',
    holds: (value) => typeof value === 'number' || typeof value === 'bigint',
  },
  'minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains': {
    wants: 'a whole number, at least 0',
    holds: (value) => isInteger(value) && value >= 0,
  },
  'additionalProperties unevaluatedProperties unevaluatedItems propertyNames': SCHEMA,
  'contains not if then else': SCHEMA,
  // Drafts before 2020-12 wrote a tuple as a list here, and the validator still takes that.
  items: {
    wants: 'a schema',
    holds: (value) => isSchema(value) || Array.isArray(value),
    parts: (value) => (Array.isArray(value) ? members(value) : [['', value]]),
  },
  'allOf anyOf oneOf prefixItems': SCHEMA_LIST,
  'properties patternProperties dependentSchemas $defs definitions': {
    wants: 'an object of schemas',
    holds: isJsonObject,
    parts: members,
  },
};

const RULES = Object.fromEntries(
  Object.entries(RULES_BY_KEYWORDS).flatMap(([keywords, rule]) =>
    keywords.split(' ').map((keyword) => [keyword, rule]),
  ),
);

/** The validator takes any schema, so a `"type": "strng"` would just refuse every call. */
export function schemaFaults(schema: Json, place: string): SchemaFault[] {
  const wrong = (where: string, value: Json, wants: string): SchemaFault[] => [
    { message: `${where} is ${stringifyJson(value)}, and must be ${wants}.`, isCertain: true },
  ];
  if (!isJsonObject(schema)) return isSchema(schema) ? [] : wrong(place, schema, 'a schema');

  return Object.entries(schema).flatMap(([keyword, value]): SchemaFault[] => {
    const where = `${place}.${keyword}`;
    const rule = own(RULES, keyword);
    if (rule) {
      if (!rule.holds(value)) return wrong(where, value, rule.wants);
      return (rule.parts?.(value) ?? []).flatMap(([step, part]) =>
        schemaFaults(part, where + step),
      );
    }
    const meant = likelyWord(keyword, Object.keys(RULES));
    if (meant === undefined) return [];
    const message = `${where} is no keyword, so it has no effect. Was ${meant} meant?`;
    return [{ message, isCertain: false }];
  });
}
