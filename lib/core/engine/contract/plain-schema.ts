import { isJsonObject, type Json, type JsonObject } from '../../format/json';

/** True only where the value fits. False leaves the answer, and its wording, to the validator. */
export type Surely = (value: Json) => boolean;

const ANNOTATIONS = new Set(
  '$schema $comment title description default examples deprecated format'.split(' '),
);
const NEVER: Surely = () => false;

const TYPES = new Map<Json, Surely>([
  ['string', (value) => typeof value === 'string'],
  ['integer', Number.isSafeInteger],
  ['number', Number.isFinite],
  ['boolean', (value) => typeof value === 'boolean'],
  ['null', (value) => value === null],
  ['array', Array.isArray],
  ['object', isJsonObject],
]);

/**
 * A quick test for the few keywords that most tools use. The validator takes longer than all the
 * rest of a read, since it looks for every keyword and spells out every path.
 */
export function surelyFits(schema: Json): Surely {
  if (!isJsonObject(schema)) return () => schema === true;
  const tests = Object.entries(schema)
    .filter(([keyword]) => !ANNOTATIONS.has(keyword))
    .map(([keyword, setting]) => testOf(keyword, setting, schema));
  return (value) => {
    for (const test of tests) if (!test(value)) return false;
    return true;
  };
}

function testOf(keyword: string, setting: Json, schema: JsonObject): Surely {
  if (typeof setting === 'number') return boundTest(keyword, setting);
  const listed = Array.isArray(setting) ? setting : undefined;
  switch (keyword) {
    case 'type': {
      const types = (listed ?? [setting]).map((name) => TYPES.get(name) ?? NEVER);
      return (value) => types.some((isOfType) => isOfType(value));
    }
    case 'enum':
      return (value) => typeof value === 'string' && listed?.includes(value) === true;
    case 'required':
      if (!listed?.every((name) => typeof name === 'string')) return NEVER;
      return (value) => isJsonObject(value) && listed.every((name) => Object.hasOwn(value, name));
    case 'properties':
      return isJsonObject(setting) ? membersTest(setting, schema.additionalProperties) : NEVER;
    case 'additionalProperties':
      return schema.properties === undefined ? membersTest({}, setting) : () => true;
    case 'items': {
      const fits = surelyFits(setting);
      return listed ? NEVER : (value) => Array.isArray(value) && value.every((item) => fits(item));
    }
    default:
      return NEVER;
  }
}

function boundTest(keyword: string, bound: number): Surely {
  switch (keyword) {
    case 'minimum':
      return (value) => typeof value === 'number' && value >= bound;
    case 'maximum':
      return (value) => typeof value === 'number' && value <= bound;
    // A character takes one or two units of a string's length.
    case 'minLength':
      return (value) => typeof value === 'string' && Math.ceil(value.length / 2) >= bound;
    case 'maxLength':
      return (value) => typeof value === 'string' && value.length <= bound;
    case 'minItems':
      return (value) => Array.isArray(value) && value.length >= bound;
    case 'maxItems':
      return (value) => Array.isArray(value) && value.length <= bound;
    default:
      return NEVER;
  }
}

function membersTest(properties: JsonObject, additional: Json = true): Surely {
  const known = new Map(Object.entries(properties).map(([name, one]) => [name, surelyFits(one)]));
  const other = surelyFits(additional);
  return (value) =>
    isJsonObject(value) &&
    Object.keys(value).every((name) => (known.get(name) ?? other)(value[name] ?? null));
}
