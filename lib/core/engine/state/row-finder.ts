import type { SqlConnection } from '../../sql/connection';
import { quoteText } from '../../sql/quote';
import type { Column } from '../../tables/column';
import type { Table } from '../../tables/table-store';

const ROWS_PER_QUERY = 500_000;
const ROWS_PER_CELL = 16_384;
const ROWS_PER_BUCKET = 4;
const SEPARATOR = '\x1f';
const MAX_RANGES = 16;
/** Scanning this many rows takes about as long as another query. */
const MIN_GAP_ROWS = 50_000;
const NONE = -1;

const hashSql = (text: string): string => `CAST(hash(${text}) >> 33 AS VARCHAR)`;

/**
 * Where the rows with a given text in one column may lie, by its hash. It takes 9 bytes a row.
 * Without it each fetch scans the table, and a release ten times the size takes a hundred times as
 * long. DuckDB's own indexes are several times as large, and cannot spill to disk.
 */
export class RowFinder {
  private readonly hashes: Int32Array;
  /** By bucket its last row, and by row the one before it in its bucket. */
  private readonly lasts: Int32Array;
  private readonly earlier: Int32Array;

  private constructor(
    private readonly sql: SqlConnection,
    rows: number,
  ) {
    this.hashes = new Int32Array(rows);
    this.earlier = new Int32Array(rows);
    this.lasts = new Int32Array(Math.ceil(rows / ROWS_PER_BUCKET)).fill(NONE);
  }

  static async of(sql: SqlConnection, table: Table, column: Column): Promise<RowFinder> {
    const finder = new RowFinder(sql, table.rows);
    for (let start = 0; start < table.rows; start += ROWS_PER_QUERY) {
      const cells = await sql.query(
        `SELECT string_agg(concat(pos, ' ', ${hashSql(column.id)}, ' '), '') FROM ${table.sqlName}
         WHERE pos >= ${start} AND pos < ${start + ROWS_PER_QUERY} AND ${column.id} IS NOT NULL
         GROUP BY pos // ${ROWS_PER_CELL}`,
      );
      for (const [cell] of cells) finder.addAll(cell ?? '');
    }
    return finder;
  }

  /** In order, the places of all rows with these texts and a few others. Undefined past `limit`. */
  async find(texts: readonly string[], limit: number): Promise<number[] | undefined> {
    if (texts.some((text) => text.includes(SEPARATOR))) return undefined;
    const list = `string_split(${quoteText(texts.join(SEPARATOR))}, ${quoteText(SEPARATOR)})`;
    const [[cell] = []] = await this.sql.query(
      `SELECT array_to_string(list_transform(${list}, lambda one: ${hashSql('one')}), ' ')`,
    );
    const { hashes, lasts, earlier } = this;
    const places: number[] = [];
    for (const hash of new Set((cell ?? '').split(' ').map(Number))) {
      for (let row = lasts[hash % lasts.length] ?? NONE; row !== NONE; row = earlier[row] ?? NONE) {
        if (hashes[row] === hash && places.push(row) > limit) return undefined;
      }
    }
    return places.sort((left, right) => left - right);
  }

  /** Pairs of a place and a hash, each number followed by a space. */
  private addAll(text: string): void {
    const { hashes, lasts, earlier } = this;
    let row = NONE;
    let number = 0;
    for (let at = 0; at < text.length; at += 1) {
      const digit = text.charCodeAt(at) - 0x30;
      if (digit >= 0) {
        number = number * 10 + digit;
        continue;
      }
      if (row !== NONE) {
        hashes[row] = number;
        earlier[row] = lasts[number % lasts.length] ?? NONE;
        lasts[number % lasts.length] = row;
      }
      row = row === NONE ? number : NONE;
      number = 0;
    }
  }
}

/** DuckDB skips what lies outside a range, but not what lies between the items of a list. */
export function placesSql(places: readonly number[]): string[] {
  const gapAt = (index: number): number => (places[index] ?? 0) - (places[index - 1] ?? 0);
  const cuts = [...places.keys()]
    .filter((index) => index > 0 && gapAt(index) >= MIN_GAP_ROWS)
    .sort((left, right) => gapAt(right) - gapAt(left))
    .slice(0, MAX_RANGES - 1)
    .sort((left, right) => left - right);
  return [0, ...cuts].map((start, index) => {
    const near = places.slice(start, cuts[index]);
    return `pos BETWEEN ${near[0] ?? 0} AND ${near.at(-1) ?? 0} AND pos IN (${near.join(', ')})`;
  });
}
