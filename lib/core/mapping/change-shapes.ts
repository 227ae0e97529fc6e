import { omit, own } from '../collections';
import { InputError } from '../errors';
import { isJsonObject, jsonEqual, type Json, type JsonObject } from '../format/json';
import { keyColumns, type TableSpec } from '../format/manifest';
import { isKey, type Key } from '../format/values';
import { keyOfRow, type RecordRef } from '../tables/rows';
import { asInteger, nameAmong, valueAmong } from './fields';
import type { ChangeShape } from './schema';

export const FROM_NAMES = 'from old before previous prev old_value was';
export const TO_NAMES = 'to new after next new_value';
export const TABLE_NAMES = 'table table_name entity entity_type collection record_type resource';
export const KEY_NAMES = 'key id record_id row_id entity_id pk record_key resource_id';
export const PREVIOUS_VERSION_NAMES =
  'previous_version prev_version old_version version_before before_version from_version prior_version';
export const RESULTING_VERSION_NAMES =
  'resulting_version new_version version_after after_version to_version next_version result_version';
const SET_NAMES = 'set values fields changes delta patch update updates row data expect expected';
const COLUMN_NAMES = 'column field attribute path';
const OP_NAMES = 'op operation';

export interface ShapeContext {
  tables: Readonly<Record<string, TableSpec>>;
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

type Values = Pick<LooseChange, 'set' | 'from'>;

export function isFromTo(value: Json): value is JsonObject {
  if (!isJsonObject(value) || nameAmong(value, TO_NAMES) === undefined) return false;
  return Object.keys(value).length === (nameAmong(value, FROM_NAMES) === undefined ? 1 : 2);
}

/** Reads the usual ways to write changes: as a list, by table and key, or as one record's values. */
export function readChanges(value: Json, context: ShapeContext): LooseChange[] {
  if (Array.isArray(value)) return mergeByRow(value.flatMap((item) => readListed(item, context)));
  if (!isJsonObject(value)) throw new InputError('its changes are neither an object nor a list');
  const entries = Object.entries(value);
  if (entries.length === 0) return [];
  if (tableNamedIn(value, context) !== undefined) return readListed(value, context);

  const byTable = entries.map(([name, held]) => readByTable(name, held, context));
  if (byTable.every((changes) => changes !== undefined)) return mergeByRow(byTable.flat());
  if (!context.record) {
    const stray = entries[byTable.indexOf(undefined)]?.[0] ?? '';
    throw new InputError(`cannot tell which table and record "${stray}" belongs to`);
  }
  return [{ ...context.record, op: 'update', ...readValues(value, context.shape) }];
}

/** The columns that differ between two whole records. */
export function valuesBetween(before: Json | undefined, after: JsonObject): Values {
  if (!isJsonObject(before)) return { set: after };
  const differing = Object.entries(after).filter(([name, to]) => !jsonEqual(own(before, name), to));
  const known = differing.filter(([name]) => own(before, name) !== undefined);
  return {
    set: Object.fromEntries(differing),
    from: Object.fromEntries(known.map(([name]) => [name, own(before, name) ?? null])),
  };
}

function readValues(values: JsonObject, shape: ChangeShape): Values {
  const after = valueAmong(values, TO_NAMES);
  if (shape === 'from-to' && isFromTo(values) && isJsonObject(after)) {
    return valuesBetween(valueAmong(values, FROM_NAMES), after);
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

function tableNamedIn(item: JsonObject, context: ShapeContext): string | undefined {
  const table = valueAmong(item, TABLE_NAMES);
  if (typeof table !== 'string') return undefined;
  return own(context.tables, table) || own(item, 'table') === table ? table : undefined;
}

function readListed(item: Json, context: ShapeContext): LooseChange[] {
  if (!isJsonObject(item)) throw new InputError('a listed change is not an object');
  const named = tableNamedIn(item, context);
  const table = named ?? context.record?.table;
  if (table === undefined) return readChanges(item, context);

  const keyNames = keyColumns(own(context.tables, table));
  const { set, from } = listedValues(item, context.shape, keyNames);
  const where = valueAmong(item, `${KEY_NAMES} where match`);
  const inherited = context.record?.table === table ? context.record.key : undefined;
  const key =
    (isJsonObject(where) ? keyOfRow(keyNames, where) : undefined) ??
    (isKey(where) ? where : undefined) ??
    keyOfRow(keyNames, item) ??
    keyOfRow(keyNames, set) ??
    inherited;
  const op = nameAmong(item, COLUMN_NAMES) === undefined ? operationOf(item) : 'update';
  return [
    {
      table,
      key,
      op: op ?? 'update',
      set: omit(set, keyNames),
      from,
      previous_version: asInteger(valueAmong(item, PREVIOUS_VERSION_NAMES)),
      resulting_version: asInteger(valueAmong(item, RESULTING_VERSION_NAMES)),
      ...(op === undefined && nameAmong(item, 'row') !== undefined && { upsert: true }),
    },
  ];
}

function listedValues(item: JsonObject, shape: ChangeShape, keyNames: string[]): Values {
  const column = valueAmong(item, COLUMN_NAMES);
  const before = valueAmong(item, FROM_NAMES);
  if (typeof column === 'string') {
    // A JSON Patch writes the column as `/status`.
    const name = column.replace(/^\//, '');
    if (column.startsWith('/') && name.includes('/')) {
      throw new InputError(`the patch path "${column}" reaches inside a column`);
    }
    const to = valueAmong(item, `${TO_NAMES} value equals expected`) ?? null;
    return { set: { [name]: to }, from: before === undefined ? undefined : { [name]: before } };
  }
  const values = valueAmong(item, SET_NAMES);
  if (isJsonObject(values)) return readValues(values, shape);
  const after = valueAmong(item, TO_NAMES);
  if (isJsonObject(after)) return valuesBetween(before, after);

  const groups = [
    TABLE_NAMES,
    KEY_NAMES,
    OP_NAMES,
    PREVIOUS_VERSION_NAMES,
    RESULTING_VERSION_NAMES,
  ];
  const described = groups.flatMap((names) => nameAmong(item, names) ?? []);
  const isDelete = operationOf(item) === 'delete';
  return { set: isDelete ? {} : omit(item, [...described, ...keyNames]) };
}

function operationOf(item: JsonObject): string | undefined {
  const word = valueAmong(item, OP_NAMES);
  if (typeof word !== 'string') return undefined;
  if (/^(insert|create|add)/i.test(word)) return 'insert';
  if (/^(delete|remove)/i.test(word)) return 'delete';
  return /^(update|set|modify|patch|replace|upsert)/i.test(word) ? 'update' : word;
}

/** `{"orders": {"O-1": {…}}}`, `{"orders": [rows]}`, `{"orders/O-1": {…}}` or `{"orders.O-1.status": …}`. */
function readByTable(name: string, held: Json, context: ShapeContext): LooseChange[] | undefined {
  const table = own(context.tables, name) ? name : /^[^./:]+/.exec(name)?.[0];
  const spec = table === undefined ? undefined : own(context.tables, table);
  if (table === undefined || !spec) return undefined;
  const keyNames = keyColumns(spec);

  const change = (key: Key | undefined, values: Json): LooseChange => {
    if (!isJsonObject(values)) return { table, key, op: 'delete', set: {} };
    const { set, from } = readValues(omit(values, keyNames), context.shape);
    const op = key === undefined ? 'insert' : 'update';
    return { table, key, op, set, from, upsert: true };
  };

  const path = name.slice(table.length + 1);
  if (path !== '') {
    if (isJsonObject(held)) return [change(path, held)];
    const dot = path.lastIndexOf('.');
    if (dot > 0) return [change(path.slice(0, dot), { [path.slice(dot + 1)]: held })];
    return held === null ? [change(path, null)] : undefined;
  }
  const rows = isJsonObject(held) && keyOfRow(keyNames, held) !== undefined ? [held] : held;
  if (Array.isArray(rows)) {
    if (!rows.every(isJsonObject)) return undefined;
    return rows.map((row) => change(keyOfRow(keyNames, row), row));
  }
  if (!isJsonObject(rows)) return undefined;
  const byKey = Object.entries(rows);
  if (!byKey.every(([, values]) => values === null || isJsonObject(values))) return undefined;
  return byKey.map(([key, values]) => change(key, values));
}

/** A log with one item for each column still changes each row once. */
function mergeByRow(changes: LooseChange[]): LooseChange[] {
  const merged: LooseChange[] = [];
  for (const change of changes) {
    const same = merged.find(
      ({ table, key, op }) =>
        key !== undefined &&
        table === change.table &&
        op === change.op &&
        jsonEqual(key, change.key),
    );
    if (same) {
      same.set = { ...same.set, ...change.set };
      if (change.from) same.from = { ...change.from, ...same.from };
    } else {
      merged.push(change);
    }
  }
  return merged;
}

/** Moves the version column out of `set`, where the format never has it. */
export function withoutVersion(change: LooseChange, tables: ShapeContext['tables']): LooseChange {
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
