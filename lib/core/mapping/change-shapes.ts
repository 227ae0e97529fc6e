import { omit, own } from '../collections';
import { InputError } from '../errors';
import { isJsonObject, jsonEqual, type Json, type JsonObject } from '../format/json';
import { keyColumns } from '../format/manifest';
import { snakeCase } from '../format/names';
import { isKey, type Key } from '../format/values';
import { keyOfRow } from '../tables/rows';
import { isFromTo, readValues, type LooseChange, type ShapeContext } from './change-values';
import { KEY_NAMES, operationCalled, TABLE_NAMES } from './change-words';
import { nameAmong, valueAmong } from './fields';
import { readListedChange, readStatePatch } from './listed-changes';
import { keyIn, tableCalled, tableKeyedBy, withoutLinkTargets } from './record-names';

/** Members that only hold the changes, where no table has that name. */
const WRAPPER =
  /^(tables|(final_|end_|db_)?state|db|database|assertions|checks|records|rows|changes)$/;

/** Reads the usual ways to write changes: as a list, by table and key, or as one record's values. */
export function readChanges(value: Json, context: ShapeContext): LooseChange[] {
  if (Array.isArray(value)) return mergeByRow(value.flatMap((item) => readListed(item, context)));
  if (!isJsonObject(value)) throw new InputError('its changes are neither an object nor a list');
  const entries = Object.entries(value);
  if (entries.length === 0) return [];
  if (tableNamedIn(value, context) !== undefined) return readListed(value, context);

  const byTable = entries.map(
    ([name, held]) => readByTable(name, held, context) ?? readWrapped(name, held, context),
  );
  if (byTable.every((changes) => changes !== undefined)) return mergeByRow(byTable.flat());
  if (context.record) {
    return [{ ...context.record, op: 'update', ...readValues(value, context.shape) }];
  }
  const row = readBareRow(value, context);
  if (row) return [row];
  const stray = entries[byTable.indexOf(undefined)]?.[0] ?? '';
  throw new InputError(`cannot tell which table and record "${stray}" belongs to`);
}

function tableNamedIn(item: JsonObject, { tables }: ShapeContext): string | undefined {
  const stated = own(item, 'table');
  const table = tableCalled(valueAmong(item, TABLE_NAMES), tables);
  return table ?? (typeof stated === 'string' ? stated : undefined);
}

function readListed(item: Json, context: ShapeContext): LooseChange[] {
  if (!isJsonObject(item)) throw new InputError('a listed change is not an object');
  // A JSON Patch may test a value before it writes one.
  if (item.op === 'test' && typeof item.path === 'string') return [];
  const named = tableNamedIn(item, context);
  if (named !== undefined) return [readListedChange(item, named, context)];
  const patch = readStatePatch(item, context);
  if (patch) return [patch];

  const unknown = valueAmong(item, TABLE_NAMES);
  if (typeof unknown === 'string' && nameAmong(item, KEY_NAMES) !== undefined) {
    throw new InputError(`a change names "${unknown}", which is no table`);
  }
  if (!context.record) return readChanges(item, context);
  return [readListedChange(item, context.record.table, context)];
}

/** `{"tables": {…}}`, `{"assertions": […]}`, or `{"deleted": {"orders": ["O-1"]}}`. */
function readWrapped(name: string, held: Json, context: ShapeContext): LooseChange[] | undefined {
  const op = operationCalled(name.replace(/s$/, ''));
  if (held === null || typeof held !== 'object') return undefined;
  if (op === undefined && !WRAPPER.test(snakeCase(name))) return undefined;
  try {
    const inner = op === 'delete' ? keysAsRows(held) : held;
    const changes = readChanges(inner, { ...context, record: undefined });
    // Beside a record, an empty `rows` or `state` is more likely one of its columns.
    if (context.record && changes.length === 0 && op === undefined) return undefined;
    if (op === undefined || op === 'update') return changes;
    return changes.map((change) => ({ ...change, op, set: op === 'delete' ? {} : change.set }));
  } catch (error) {
    if (context.record && error instanceof InputError) return undefined;
    throw error;
  }
}

function keysAsRows(held: Json): Json {
  if (!isJsonObject(held)) return held;
  const asRows = (keys: Json): Json =>
    Array.isArray(keys) ? keys.map((key) => (isKey(key) ? { key } : key)) : keys;
  return Object.fromEntries(Object.entries(held).map(([table, keys]) => [table, asRows(keys)]));
}

/** `{"order_id": "O-1", "status": "paid"}`, where the name of the key shows the table. */
function readBareRow(row: JsonObject, context: ShapeContext): LooseChange | undefined {
  const candidates = Object.entries(row).flatMap(([name, key]) => {
    const table = tableKeyedBy(name, context.tables);
    return table !== undefined && isKey(key) ? [{ table, key, name }] : [];
  });
  const [only, another] = withoutLinkTargets(candidates, context.tables);
  if (!only || another) return undefined;
  const item = { ...omit(row, [only.name]), key: only.key };
  return { ...readListedChange(item, only.table, context), upsert: true };
}

/** `{"orders": {"O-1": {…}}}`, `{"orders": [rows]}`, `{"orders/O-1": {…}}` or `{"orders.O-1.status": …}`. */
function readByTable(name: string, held: Json, context: ShapeContext): LooseChange[] | undefined {
  const written = own(context.tables, name) ? name : (/^[^./:]+/.exec(name)?.[0] ?? '');
  // Beside a record, `customer` is more likely a column than the table `customers`.
  const table = context.record ? written : tableCalled(written, context.tables);
  const spec = table === undefined ? undefined : own(context.tables, table);
  if (table === undefined || !spec) return undefined;
  const keyNames = keyColumns(spec);

  const change = (key: Key | undefined, values: Json): LooseChange => {
    if (!isJsonObject(values)) return { table, key, op: 'delete', set: {} };
    const columns = omit(values, keyNames);
    const inner = Object.keys(columns).length === 1 && valueAmong(columns, 'set changes expect');
    const read = readValues(isJsonObject(inner) ? inner : columns, context.shape);
    const op = read.op ?? (key === undefined ? 'insert' : 'update');
    return { table, key, op, set: omit(read.set, keyNames), from: read.from, upsert: true };
  };
  const listedRow = (row: JsonObject): LooseChange => {
    const key = keyOfRow(keyNames, row);
    const isDescribed =
      operationCalled(row.op) !== undefined ||
      (key === undefined && keyIn(row, table, context.tables) !== undefined);
    if (!isDescribed) return change(key, row);
    return { ...readListedChange(row, table, { ...context, record: undefined }), upsert: true };
  };

  const path = name.slice(written.length + 1);
  if (path !== '') {
    if (isJsonObject(held) && !isColumnPath(path, held)) return [change(path, held)];
    const dot = path.lastIndexOf('.');
    if (dot > 0) return [change(path.slice(0, dot), { [path.slice(dot + 1)]: held })];
    return held === null ? [change(path, null)] : undefined;
  }
  const rows = isJsonObject(held) && keyOfRow(keyNames, held) !== undefined ? [held] : held;
  if (Array.isArray(rows)) return rows.every(isJsonObject) ? rows.map(listedRow) : undefined;
  if (!isJsonObject(rows)) return undefined;
  const byKey = Object.entries(rows);
  if (!byKey.every(([, values]) => values === null || isJsonObject(values))) return undefined;
  return byKey.map(([key, values]) => change(key, values));
}

/** `"orders.O-1.status": {"from": "open", "to": "paid"}` is one column, and no row `O-1.status`. */
function isColumnPath(path: string, held: JsonObject): boolean {
  return path.includes('.') && isFromTo(held) && !Object.values(held).some(isJsonObject);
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
