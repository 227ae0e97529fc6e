import { batches, own } from '../collections';
import type { Json, JsonObject } from '../format/json';
import { quoteLongNumbers } from '../format/long-numbers';
import { keyLabel, isKey, type Key } from '../format/values';
import { queryNumber, type Cell, type SqlConnection } from '../sql/connection';
import { rowToJson } from '../tables/column';
import { textSql } from '../tables/column-sql';
import type { Table } from '../tables/table-store';
import { sharedColumns, type SharedColumn } from './columns';
import { among, matchRows, type Sides } from './match-rows';
import { createSpellings } from './spellings';
import { awaitPair, mapPair, type Named, type Pair } from './parts';

export const ROW_OPS = ['added', 'removed', 'changed'] as const;
export type RowOp = (typeof ROW_OPS)[number];
export type RowCounts = Record<RowOp, number>;

/** DuckDB's time to plan one query grows as the square of its totals. */
const TOTALS_PER_QUERY = 200;

const CONDITIONS: Record<RowOp, string> = {
  added: 'pos_before IS NULL',
  removed: 'pos_after IS NULL',
  changed: 'pos_before IS NOT NULL AND pos_after IS NOT NULL',
};

export interface CellChange extends Pair<Json> {
  column: string;
}

/** Its `id` is its key as text or, without one, its place in the table. */
export interface RowChange extends Named {
  key: Key | null;
  /** As the later release has it or, if it was removed, as the earlier had. */
  row: JsonObject;
  /** Empty for an added or removed row. */
  cells: CellChange[];
}

export interface RowQuery {
  op: RowOp;
  /** Only the rows in which this column changed. */
  column?: string | undefined;
  offset?: number | undefined;
  limit: number;
}

/** The rows in which two tables differ. They stay in DuckDB, and are read a page at a time. */
export class RowDifferences {
  private constructor(
    private readonly sqlName: string,
    private readonly tables: Pair<Table>,
    private readonly columns: SharedColumn[],
    readonly key: string[],
  ) {}

  static of(
    sql: SqlConnection,
    { before, after }: Pair,
    tables: Pair<Table>,
  ): Promise<RowDifferences> {
    // The guest is disposed of first, and what is made from both must go with it.
    const { warehouse } = (after.tables.warehouse.host ? after : before).tables;
    const columns = sharedColumns(mapPair(tables, (table) => table.columns));
    const key = sharedKey(tables, columns);
    const cacheKey = ['differences', tables.before.sqlName, tables.after.sqlName, key];
    return warehouse.share(sql, cacheKey, async (lane, sqlName) => {
      const differences = new RowDifferences(sqlName, tables, columns, key);
      await differences.create(lane);
      return differences;
    });
  }

  /** Also, for each column that changed, in how many rows. */
  async count(sql: SqlConnection): Promise<{ counts: RowCounts; columns: [string, number][] }> {
    const conditions = [
      ...ROW_OPS.map((op) => CONDITIONS[op]),
      ...this.columns.map((_, index) => `d${index}`),
    ];
    // With `FILTER`, the memory would grow as the square of the columns.
    const totals = conditions.map((condition) => `count(nullif(${condition}, false))`);
    const row = [];
    for (const some of batches(totals, TOTALS_PER_QUERY))
      row.push(...(await sql.query(`SELECT ${some.join(', ')} FROM ${this.sqlName}`)).flat());
    const [added = 0, removed = 0, changed = 0, ...byColumn] = row.map(Number);
    const columns = this.columns.map(({ name }, index): [string, number] => [
      name,
      byColumn[index] ?? 0,
    ]);
    return { counts: { added, removed, changed }, columns: columns.filter(([, rows]) => rows > 0) };
  }

  /** In the order of the table. */
  async read(
    sql: SqlConnection,
    { op, column, offset = 0, limit }: RowQuery,
  ): Promise<RowChange[]> {
    const wanted = this.columns.findIndex(({ name }) => name === column);
    const flags = this.columns.map((_, index) => `CAST(d${index} AS INTEGER)`);
    const side = op === 'removed' ? 'before' : 'after';
    const found = await sql.query(
      `SELECT ${['pos_before', 'pos_after', ...flags].join(', ')} FROM ${this.sqlName}
       WHERE ${CONDITIONS[op]} ${wanted < 0 ? '' : `AND d${wanted}`}
       ORDER BY pos_${side} LIMIT ${limit} OFFSET ${offset}`,
    );
    const places = found.map(([before = null, after = null]) => ({ before, after }));
    const rows = await awaitPair(this.tables, (table, name) =>
      rowsAt(
        sql,
        table,
        places.flatMap((place) => place[name] ?? []),
      ),
    );
    return places.map((place, index) => {
      const pair = mapPair(place, (position, name) => rows[name].get(position) ?? {});
      const cells = this.columns
        .filter((_, at) => found[index]?.[at + 2] === '1')
        .map(({ name }) => ({ column: name, ...mapPair(pair, (row) => own(row, name) ?? null) }));
      const key = this.keyOf(pair[side]);
      const id = key === null ? `row ${Number(place[side]) + 1}` : keyLabel(key);
      return { id, key, row: pair[side], cells };
    });
  }

  private keyOf(row: JsonObject): Key | null {
    const parts = this.key.map((name) => own(row, name));
    const key = parts.length === 1 ? parts[0] : parts;
    return isKey(key) ? key : null;
  }

  private async create(sql: SqlConnection): Promise<void> {
    const { sqlName, columns } = this;
    const rows = mapPair(this.tables, (table, side) => {
      const values = columns.map((column, index) => `${column.sql[side]} AS v${index}`);
      return `(SELECT ${['pos', ...values].join(', ')} FROM ${table.sqlName})`;
    });
    const key = this.key.map((wanted) => columns.findIndex(({ name }) => name === wanted));
    const sides = { ...rows, columns: columns.length, key };
    await matchRows(sql, sqlName, sides);
    if (columns.some(({ holds }) => holds)) await this.settleSpelling(sql, sides);
  }

  /** Compares the differing rows again, with nested values and timestamps normalised. */
  private async settleSpelling(sql: SqlConnection, sides: Sides): Promise<void> {
    const { sqlName } = this;
    if ((await queryNumber(sql, `SELECT count(*) FROM ${sqlName}`)) === 0) return;
    const seeming = `${sqlName}_seeming`;
    await sql.query(`ALTER TABLE ${sqlName} RENAME TO ${seeming}`);
    let rows = among(sides, seeming);
    const made = [seeming];
    for (const [index, column] of this.columns.entries()) {
      if (!column.holds) continue;
      const [spellings, value] = [`${sqlName}_spellings${index}`, `v${index}`];
      const isMatchedOn = sides.key.length === 0 || sides.key.includes(index);
      const from = among(sides, isMatchedOn ? seeming : `(FROM ${seeming} WHERE d${index})`);
      const texts = `SELECT ${value} FROM ${from.before} UNION ALL SELECT ${value} FROM ${from.after}`;
      await createSpellings(sql, spellings, texts, column);
      made.push(spellings);
      rows = mapPair(
        rows,
        (inner) => `(SELECT r.* REPLACE (coalesce(s.plain, r.${value}) AS ${value})
          FROM ${inner} r LEFT JOIN ${spellings} s ON s.raw = r.${value})`,
      );
    }
    await matchRows(sql, sqlName, { ...sides, ...rows });
    for (const table of made) await sql.query(`DROP TABLE ${table}`);
  }
}

/** The later table's key or, where the earlier lacks its columns, the earlier's. */
function sharedKey({ before, after }: Pair<Table>, columns: readonly SharedColumn[]): string[] {
  const keys = [after, before].map(({ key }) => key.map(({ name }) => name));
  const isShared = (wanted: string): boolean => columns.some(({ name }) => name === wanted);
  return keys.find((key) => key.length > 0 && key.every(isShared)) ?? [];
}

async function rowsAt(
  sql: SqlConnection,
  { sqlName, columns }: Table,
  positions: readonly string[],
): Promise<Map<string | null | undefined, JsonObject>> {
  if (positions.length === 0) return new Map();
  const rows = await sql.query(
    `SELECT ${['pos', ...columns.map(textSql)].join(', ')} FROM ${sqlName}
     WHERE pos IN (${positions.join(', ')})`,
  );
  const exact = (cell: Cell, index: number): Cell =>
    cell !== null && columns[index]?.kind === 'json' ? quoteLongNumbers(cell) : cell;
  return new Map(
    rows.map(([position, ...cells]) => [position, rowToJson(columns, cells.map(exact))]),
  );
}
