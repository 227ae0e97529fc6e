import { batches, own } from '../collections';
import { isInteger, stringifyJson, type Json, type JsonObject } from '../format/json';
import { keyTexts, valueText, type Key } from '../format/values';
import { queryNumber, type SqlConnection } from '../sql/connection';
import { allOf } from '../sql/quote';
import { columnId, type Column } from './column';
import { jsonSql } from './column-sql';
import { createTextTable } from './part';
import { keyTextSql } from './rows';
import type { Table } from './table-store';
import type { Access } from './warehouse';

const MAX_ROWS_KEPT_IN_ORDER = 10_000;
const ROWS_PER_APPEND = 5_000;

export interface ChangedRow {
  key: Key;
  /** The whole row. Null where it is deleted. */
  row: JsonObject | null;
}

/** A table with some rows replaced, added or removed, as a view: the table itself is never copied. */
export async function overlayTable(
  access: Access,
  table: Table,
  changed: readonly ChangedRow[],
): Promise<Table> {
  if (changed.length === 0 || table.key.length === 0) return table;
  const keyIds = table.key.map(({ id }) => id);
  const cacheKey = ['overlay', table.sqlName, keyIds, stringifyJson(changed)];
  const data = await access.warehouse.share(access.sql, cacheKey, (sql, sqlName) =>
    createOverlay(sql, sqlName, table, changed),
  );
  return overlaid(table, data);
}

/**
 * As `overlayTable`, but only for queries, and not cached: the caller drops `sqlName`. A large
 * table's rows come in any order, since DuckDB would sort them all for each statement.
 */
export async function withOverlay(
  sql: SqlConnection,
  sqlName: string,
  table: Table,
  changed: readonly ChangedRow[],
): Promise<Table> {
  if (changed.length === 0 || table.key.length === 0) return table;
  const isInOrder = table.rows <= MAX_ROWS_KEPT_IN_ORDER;
  return overlaid(table, await createOverlay(sql, sqlName, table, changed, isInOrder));
}

function overlaid(table: Table, data: Pick<Table, 'sqlName' | 'columns' | 'rows'>): Table {
  const same = (wanted: Column | undefined): Column | undefined =>
    data.columns.find(({ id }) => id === wanted?.id);
  return {
    ...table,
    ...data,
    isComputed: true,
    key: table.key.flatMap((column) => same(column) ?? []),
    version: same(table.version),
  };
}

async function createOverlay(
  sql: SqlConnection,
  sqlName: string,
  table: Table,
  changed: readonly ChangedRow[],
  isInOrder = true,
): Promise<Pick<Table, 'sqlName' | 'columns' | 'rows'>> {
  const rows = changed.flatMap(({ row }) => (row ? [row] : []));
  const named = new Set(table.columns.map(({ name }) => name));
  for (const row of rows) for (const name of Object.keys(row)) named.add(name);
  const names = [...named];
  const staged = `${sqlName}_rows`;
  const keyIds = table.key.map((_, index) => `key${index}`);
  // Each value is staged both as plain text and as JSON, since its column's type is not settled yet.
  await createTextTable(sql, staged, [
    ...keyIds,
    'kept',
    ...names.flatMap((_, index) => [`text${index}`, `json${index}`]),
  ]);
  const cellsOf = ({ key, row }: ChangedRow): (string | null)[] => [
    ...keyIds.map((_, index) => keyTexts(key)[index] ?? null),
    row && 'yes',
    ...names
      .map((name) => own(row ?? undefined, name) ?? null)
      .flatMap((value) =>
        value === null ? [null, null] : [valueText(value), stringifyJson(value)],
      ),
  ];
  for (const some of batches(changed, ROWS_PER_APPEND))
    await sql.appendText(staged, some.map(cellsOf));

  const columns: Column[] = [];
  const [untouched, touched]: [string[], string[]] = [[], []];
  for (const [index, name] of names.entries()) {
    const stored = table.columns[index];
    const values = rows.map((row) => own(row, name) ?? null);
    const cast = stored && `TRY_CAST(text${index} AS ${stored.type})`;
    const keepsType =
      stored !== undefined &&
      values.every((value) => isOfKind(value, stored)) &&
      (stored.type === 'VARCHAR' ||
        values.every((value) => value === null) ||
        (await queryNumber(
          sql,
          `SELECT count(text${index}) - count(${cast ?? ''}) FROM ${staged}`,
        )) === 0);
    // A value that its column cannot hold turns the column into JSON, so that it shows as it was logged.
    columns.push(keepsType ? stored : { name, id: columnId(index), kind: 'json', type: 'VARCHAR' });
    untouched.push(
      `${keepsType ? stored.id : stored ? jsonSql(stored) : 'CAST(NULL AS VARCHAR)'} AS ${columnId(index)}`,
    );
    touched.push(keepsType && cast ? cast : `json${index}`);
  }

  const matches = allOf(table.key.map((column, index) => `${keyTextSql(column)} = key${index}`));
  const joined = `SELECT coalesce(pos, ${table.rows} + ${staged}.rowid), ${touched.join(', ')}
    FROM ${staged} LEFT JOIN ${table.sqlName} ON ${matches} WHERE kept IS NOT NULL`;
  const position = isInOrder ? 'row_number() OVER (ORDER BY pos) - 1' : 'pos';
  await sql.query(
    `CREATE VIEW ${sqlName} AS SELECT ${position} AS pos, * EXCLUDE (pos) FROM (
       SELECT pos, ${untouched.join(', ')} FROM ${table.sqlName} ANTI JOIN ${staged} ON ${matches}
       UNION ALL ${joined})`,
  );
  return { sqlName, columns, rows: await queryNumber(sql, `SELECT count(*) FROM ${sqlName}`) };
}

function isOfKind(value: Json, { kind }: Column): boolean {
  if (kind === 'json') return false;
  if (value === null) return true;
  if (kind === 'integer') return isInteger(value);
  if (kind === 'float') return typeof value === 'number';
  if (kind === 'boolean') return typeof value === 'boolean';
  return kind !== 'empty' && typeof value === 'string';
}
