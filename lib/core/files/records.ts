import { isJsonObject, type Json, type JsonObject } from '../format/json';
import { looksLikeId } from '../format/names';

const MAX_DEPTH = 3;

/** Whether JSON holds rows somewhere, in any usual layout, as against only settings. */
export function holdsRecords(value: Json, depth = 0): boolean {
  if (Array.isArray(value)) return value.some((item) => typeof item === 'object' && item !== null);
  if (!isJsonObject(value) || depth > MAX_DEPTH) return false;
  const members = Object.values(value);
  return (
    areKeyedRows(value) ||
    areColumns(members) ||
    members.some((member) => holdsRecords(member, depth + 1))
  );
}

/** An object that holds lists of rows, and has no id to be a row itself. */
export function isBundle(value: JsonObject): boolean {
  const hasId = Object.entries(value).some(
    ([name, held]) => looksLikeId(name) && typeof held !== 'object',
  );
  return !hasId && holdsRecords(value);
}

/** Rows under their keys. A lone one shows by repeating its key, or by a key that has a number. */
function areKeyedRows(holder: JsonObject): boolean {
  const rows = Object.values(holder);
  if (!rows.every(isJsonObject)) return false;
  const [first, second] = rows;
  if (!first) return false;
  const [key = ''] = Object.keys(holder);
  if (!second) return /\d/.test(key) || Object.values(first).includes(key);
  return Object.keys(first).some((name) => rows.every((row) => Object.hasOwn(row, name)));
}

function areColumns(members: readonly Json[]): boolean {
  const [length = 0, ...others] = members.map((held) => (Array.isArray(held) ? held.length : 0));
  return length > 1 && others.length > 0 && others.every((other) => other === length);
}
