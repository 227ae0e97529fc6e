import { own, unique } from '../collections';
import { isJsonObject, jsonEqual, type Json, type JsonObject } from '../format/json';

export interface NestedDiff {
  /** Where inside the column: `[2].price`. Empty for the whole value. */
  path: string;
  /** The member that holds the value, if any. */
  field: string | undefined;
  before: Json | undefined;
  after: Json | undefined;
}

function isObjectOrAbsent(value: Json | undefined): value is JsonObject | undefined {
  return value === undefined || isJsonObject(value);
}

/** The smallest parts in which two nested values differ. */
export function nestedDiff(
  before: Json | undefined,
  after: Json | undefined,
  path = '',
  field?: string,
): NestedDiff[] {
  if (jsonEqual(before, after)) return [];
  // An object that is added or removed is listed by its members too, which fits a narrow table.
  if (
    isObjectOrAbsent(before) &&
    isObjectOrAbsent(after) &&
    Object.keys({ ...before, ...after }).length > 0
  ) {
    const names = unique([...Object.keys(before ?? {}), ...Object.keys(after ?? {})]);
    return names.flatMap((name) =>
      nestedDiff(own(before, name), own(after, name), `${path}.${name}`, name),
    );
  }
  if (Array.isArray(before) && Array.isArray(after) && [...before, ...after].some(isJsonObject)) {
    const length = Math.max(before.length, after.length);
    return Array.from({ length }, (_, index) =>
      nestedDiff(before[index], after[index], `${path}[${index + 1}]`, field),
    ).flat();
  }
  return [{ path, field, before, after }];
}
