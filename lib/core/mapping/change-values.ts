import { omit, own } from '../collections';
import { isJsonObject, jsonEqual, type Json, type JsonObject } from '../format/json';
import type { ChangeShape } from '../format/mapping';
import type { Key } from '../format/values';
import type { RecordRef } from '../tables/rows';
import { FROM_NAMES, TO_NAMES } from './change-words';
import { asInteger, nameAmong, valueAmong } from './fields';
import type { Tables } from './record-names';

export interface ShapeContext {
  tables: Tables;
  shape: ChangeShape;
  /** The record that changes which name none of their own belong to. */
  record?: RecordRef | undefined;
}

/** A change in the format's own shape, before it is checked against the schema. */
export interface LooseChange {
  table: string;
  key?: Key | undefined;
  op: string;
  set: JsonObject;
  from?: JsonObject | undefined;
  previous_version?: number | bigint | undefined;
  resulting_version?: number | bigint | undefined;
  /** Its source states how the row ends up, but not whether it already exists. */
  upsert?: boolean;
}

/** `op` is there only where the values themselves show it. */
export type Values = Pick<LooseChange, 'set' | 'from'> & { op?: 'insert' | 'delete' };

export function isFromTo(value: Json): value is JsonObject {
  if (!isJsonObject(value) || nameAmong(value, TO_NAMES) === undefined) return false;
  return Object.keys(value).length === (nameAmong(value, FROM_NAMES) === undefined ? 1 : 2);
}

/** What differs between two whole records. A null on one side is a row that is not there. */
export function valuesBetween(
  before: Json | undefined,
  after: Json | undefined,
): Values | undefined {
  if (after === null && isJsonObject(before)) return { op: 'delete', set: {}, from: before };
  if (!isJsonObject(after)) return undefined;
  if (before === null) return { op: 'insert', set: after };
  if (!isJsonObject(before)) return { set: after };
  const differing = Object.entries(after).filter(([name, to]) => !jsonEqual(own(before, name), to));
  const known = differing.filter(([name]) => own(before, name) !== undefined);
  return {
    set: Object.fromEntries(differing),
    from: Object.fromEntries(known.map(([name]) => [name, own(before, name) ?? null])),
  };
}

/** One row's values by column, or the whole row before and after. */
export function readValues(values: JsonObject, shape: ChangeShape): Values {
  if (shape === 'from-to' && isFromTo(values)) {
    const whole = valuesBetween(valueAmong(values, FROM_NAMES), valueAmong(values, TO_NAMES));
    if (whole) return whole;
  }
  const set: [string, Json][] = [];
  const from: [string, Json][] = [];
  for (const [column, value] of Object.entries(values)) {
    const [before, to] = splitValue(value, shape);
    set.push([column, to ?? null]);
    if (before !== undefined) from.push([column, before]);
  }
  return { set: Object.fromEntries(set), from: from.length ? Object.fromEntries(from) : undefined };
}

function splitValue(value: Json, shape: ChangeShape): (Json | undefined)[] {
  if (shape === 'from-to' && isFromTo(value)) {
    return [valueAmong(value, FROM_NAMES), valueAmong(value, TO_NAMES)];
  }
  const isPair = shape === 'pairs' && Array.isArray(value) && value.length === 2;
  return isPair ? value : [undefined, value];
}

/** Moves the version column out of `set`, where the format never has it. */
export function withoutVersion(change: LooseChange, tables: Tables): LooseChange {
  const column = own(tables, change.table)?.version;
  if (!column) return change;
  return {
    ...change,
    set: omit(change.set, [column]),
    from: change.from && omit(change.from, [column]),
    previous_version: change.previous_version ?? asInteger(own(change.from, column)),
    resulting_version: change.resulting_version ?? asInteger(own(change.set, column)),
  };
}
