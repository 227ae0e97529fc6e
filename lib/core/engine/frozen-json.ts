import { setOwn } from '../collections';
import { InputError } from '../errors';
import { exactInteger, type Json, type JsonObject } from '../format/json';
import { MAX_JSON_DEPTH } from '../limits';

/**
 * A copy that nobody can change. What the engine keeps, it also hands out, and a caller who then
 * edited an argument or a result would be editing the snapshot, a stored result or the log.
 */
export function frozenJson(value: unknown, depth = 0): Json {
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
    return value;
  }
  if (typeof value === 'bigint') return exactInteger(value);
  if (value === null || value === undefined) return null;
  if (depth >= MAX_JSON_DEPTH) {
    throw new InputError(`A value is nested more than ${MAX_JSON_DEPTH} levels deep.`);
  }
  if (Array.isArray(value)) {
    return Object.freeze(value.map((item) => frozenJson(item, depth + 1))) as Json[];
  }
  const tag = Object.prototype.toString.call(value);
  if (tag !== '[object Object]') throw new InputError(`A ${tag.slice(8, -1)} is not a JSON value.`);

  const copy: JsonObject = {};
  const members = value as Record<string, unknown>;
  for (const name of Object.keys(members)) {
    if (members[name] !== undefined) setOwn(copy, name, frozenJson(members[name], depth + 1));
  }
  return Object.freeze(copy);
}
