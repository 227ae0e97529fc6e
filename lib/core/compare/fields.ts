import { own, unique } from '../collections';
import { jsonEqual, stringifyJson, type Json } from '../format/json';
import type { Pair } from './parts';

/** One member of a task, tool or policy. A side that lacks it is left out. */
export interface FieldChange {
  field: string;
  before?: Json | undefined;
  after?: Json | undefined;
}

/** The members that differ, whatever their order. */
export function changedFields(pair: Pair<object>): FieldChange[] {
  // What zod has parsed from JSON is JSON, but for members that are undefined.
  const { before, after } = pair as Pair<Record<string, Json | undefined>>;
  return unique([...Object.keys(before), ...Object.keys(after)])
    .map((field) => ({ field, before: own(before, field), after: own(after, field) }))
    .filter((one) => !jsonEqual(one.before, one.after) && token(one.before) !== token(one.after));
}

/** Equal for two values exactly when they differ in no more than the order of members. */
export function token(value: unknown): string {
  return value === undefined ? '' : stringifyJson(value, { sortKeys: true });
}

/** The same for any order of the items. */
export function bag(items: readonly unknown[] = []): string[] {
  return items.map(token).sort();
}

/** The same for any order of the items, and however often each is there. */
export function set(items: readonly unknown[] = []): string[] {
  return unique(bag(items));
}
