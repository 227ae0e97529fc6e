import { own } from '../collections';
import { isJsonObject, type Json, type JsonObject } from '../format/json';
import { keyColumns, type TableSpec } from '../format/manifest';
import { singular, snakeCase } from '../format/names';
import { isKey, type Key } from '../format/values';
import { keyOfRow, type RecordRef } from '../tables/rows';
import { KEY_NAMES, TABLE_NAMES } from './change-words';
import { valueAmong } from './fields';

export type Tables = Readonly<Record<string, TableSpec>>;

const EXPORT_DATE = /[-_ ]\d{4}-?\d\d-?\d\d$/;
const RECORD_PATH = /^\/?([\p{L}_][\p{L}\p{N}_-]*)[/:#]([^/\s]\S*)$/u;

/** The table that a name means, whatever its casing or number: `Order` is `orders`, or `orders_20260301`. */
export function tableCalled(name: Json | undefined, tables: Tables): string | undefined {
  if (typeof name !== 'string') return undefined;
  if (own(tables, name)) return name;
  const wanted = singular(snakeCase(name));
  const alike = Object.keys(tables).filter((table) =>
    [table, table.replace(EXPORT_DATE, '')].some((one) => singular(snakeCase(one)) === wanted),
  );
  return alike.length === 1 ? alike[0] : undefined;
}

/** The table whose keys a field holds, by its name alone: `order_id` also where the key is `id`. */
export function tableKeyedBy(field: string, tables: Tables): string | undefined {
  const name = snakeCase(field);
  if (name === 'id') return undefined;
  const keyOf = (table: string): string[] => keyColumns(own(tables, table)).map(snakeCase);
  const keyed = Object.keys(tables).filter((table) => keyOf(table).join(' ') === name);
  if (keyed.length === 1) return keyed[0];
  const named = tableCalled(/^(.+)_id$/.exec(name)?.[1], tables);
  if (named === undefined) return undefined;
  return keyed.includes(named) || keyOf(named).join(' ') === 'id' ? named : undefined;
}

/** A row's key from its key columns, or from a member such as `id` or `order_id`. */
export function keyIn(item: JsonObject, table: string, tables: Tables): Key | undefined {
  const keyNames = keyColumns(own(tables, table));
  const stated = valueAmong(item, `${KEY_NAMES} where match`);
  if (isJsonObject(stated)) return keyIn(stated, table, tables);
  if (isKey(stated)) return stated;
  const named = valueAmong(item, `${singular(snakeCase(table))}_id`);
  return keyOfRow(keyNames, item) ?? (keyNames.length === 1 && isKey(named) ? named : undefined);
}

export function looksLikeRecord(value: Json): boolean {
  if (typeof value === 'string') return RECORD_PATH.test(value);
  return isJsonObject(value) && typeof valueAmong(value, `${TABLE_NAMES} type`) === 'string';
}

/** Reads `{"table": "orders", "id": "O-1"}` and `orders/O-1`. */
export function recordCalled(value: Json | undefined, tables: Tables): RecordRef | undefined {
  if (isJsonObject(value)) {
    const table = tableCalled(valueAmong(value, `${TABLE_NAMES} type`), tables);
    const key = table === undefined ? undefined : keyIn(value, table, tables);
    return table === undefined || key === undefined ? undefined : { table, key };
  }
  const [, name, key] = (typeof value === 'string' ? RECORD_PATH.exec(value) : null) ?? [];
  const table = tableCalled(name, tables);
  return table === undefined || key === undefined ? undefined : { table, key };
}

/** Of an order and its customer, the order is what is meant: it is the one that links to the other. */
export function withoutLinkTargets<T extends { table: string }>(records: T[], tables: Tables): T[] {
  const isTarget = ({ table }: T): boolean =>
    records.some(
      (other) =>
        other.table !== table &&
        Object.values(own(tables, other.table)?.links ?? {}).includes(table),
    );
  const kept = records.filter((record) => !isTarget(record));
  return kept.length > 0 ? kept : records;
}
