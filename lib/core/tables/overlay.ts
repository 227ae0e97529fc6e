import { batches, own } from '../collections';
import { isInteger, stringifyJson, type Json, type JsonObject } from '../format/json';
import { keyTexts, valueText, type Key } from '../format/values';
import { queryNumber, type Cell, type SqlConnection } from '../sql/connection';
import { allOf } from '../sql/quote';
import { columnId, type Column } from './column';
import { jsonSql } from './column-sql';
import { createTextTable } from './part';
import { keyTextSql } from './rows';
import type { Table } from './table-store';
import type { Access } from './warehouse';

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
  const data = await access.warehouse.share(access.sql, cacheKey, async (sql, sqlName) => {
    const overlay = await Overlay.start(sql, sqlName, table);
    await overlay.add(changed);
    const columns = await overlay.finish(true);
    return { sqlName, columns, rows: await queryNumber(sql, `SELECT count(*) FROM ${sqlName}`) };
  });
  return overlaid(table, data);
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

/** Makes the view. It takes its rows a few at a time, and holds none of them. */
export class Overlay {
  private readonly names: string[];
  /** The columns that are given a value of another kind, and one that their type may not hold. */
  private readonly mixed = new Set<number>();
  private readonly doubted = new Set<number>();

  private constructor(
    private readonly sql: SqlConnection,
    readonly sqlName: string,
    private readonly staged: string,
    private readonly table: Table,
  ) {
    this.names = table.columns.map(({ name }) => name);
  }

  static async start(sql: SqlConnection, sqlName: string, table: Table): Promise<Overlay> {
    const staged = `${sqlName}_rows`;
    await createTextTable(sql, staged, [
      ...table.key.map((_, index) => `key${index}`),
      'kept',
      ...table.columns.flatMap((_, index) => stagedColumns(index)),
    ]);
    return new Overlay(sql, sqlName, staged, table);
  }

  async add(changed: readonly ChangedRow[]): Promise<void> {
    const { sql, staged, names } = this;
    const named = new Set(names);
    for (const { row } of changed) for (const name of Object.keys(row ?? {})) named.add(name);
    for (const name of [...named].slice(names.length)) {
      for (const column of stagedColumns(names.push(name) - 1))
        await sql.query(`ALTER TABLE ${staged} ADD COLUMN ${column} VARCHAR`);
    }
    for (const some of batches(changed, ROWS_PER_APPEND))
      await sql.appendText(
        staged,
        some.map((one) => this.cellsOf(one)),
      );
  }

  /** Rows in order cost a sort of them all for each statement. */
  async finish(isInOrder: boolean): Promise<Column[]> {
    const { sql, sqlName, staged, table } = this;
    const columns: Column[] = [];
    const [untouched, touched]: [string[], string[]] = [[], []];
    for (const [index, name] of this.names.entries()) {
      const stored = table.columns[index];
      const id = columnId(index);
      if (stored && (await this.keepsType(index, stored))) {
        columns.push(stored);
        untouched.push(`${stored.id} AS ${id}`);
        touched.push(castSql(index, stored));
      } else {
        // A value that its column cannot hold turns the column into JSON, so that it shows as it was logged.
        columns.push({ name, id, kind: 'json', type: 'VARCHAR' });
        untouched.push(`${stored ? jsonSql(stored) : 'CAST(NULL AS VARCHAR)'} AS ${id}`);
        touched.push(`json${index}`);
      }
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
    return columns;
  }

  async drop(): Promise<void> {
    await this.sql.query(`DROP VIEW IF EXISTS ${this.sqlName}`);
    await this.sql.query(`DROP TABLE ${this.staged}`);
  }

  private cellsOf({ key, row }: ChangedRow): Cell[] {
    const { names, table } = this;
    const texts = keyTexts(key);
    const cells: Cell[] = [...table.key.map((_, index) => texts[index] ?? null), row && 'yes'];
    for (const [index, name] of names.entries()) {
      const [value, stored] = [own(row ?? undefined, name) ?? null, table.columns[index]];
      if (row && stored && !isOfKind(value, stored)) this.mixed.add(index);
      if (value === null) cells.push(null, null);
      else cells.push(valueText(value), stringifyJson(value));
      if (value !== null && stored && !fitsSurely(value, stored)) this.doubted.add(index);
    }
    return cells;
  }

  private async keepsType(index: number, stored: Column): Promise<boolean> {
    if (this.mixed.has(index)) return false;
    if (!this.doubted.has(index)) return true;
    const lost = `count(text${index}) - count(${castSql(index, stored)})`;
    return (await queryNumber(this.sql, `SELECT ${lost} FROM ${this.staged}`)) === 0;
  }
}

/** Each value is staged both as plain text and as JSON, since its column's type is not settled yet. */
function stagedColumns(index: number): string[] {
  return [`text${index}`, `json${index}`];
}

function castSql(index: number, { type }: Column): string {
  return `TRY_CAST(text${index} AS ${type})`;
}

/** For a value of the column's kind. Any other takes a query to tell. */
function fitsSurely(value: Json, { type }: Column): boolean {
  return type === 'VARCHAR' || (type === 'BIGINT' && Number.isSafeInteger(value));
}

function isOfKind(value: Json, { kind }: Column): boolean {
  if (kind === 'json') return false;
  if (value === null) return true;
  if (kind === 'integer') return isInteger(value);
  if (kind === 'float') return typeof value === 'number';
  if (kind === 'boolean') return typeof value === 'boolean';
  return kind !== 'empty' && typeof value === 'string';
}
