import { Cache, memoize } from '../../cache';
import { unique } from '../../collections';
import type { SqlConnection } from '../../sql/connection';
import { quoteText } from '../../sql/quote';
import type { Column } from '../../tables/column';
import type { TableData } from '../../tables/load-table';

const ROWS_PER_QUERY = 250_000;
const ROWS_PER_CELL = 16_384;
const ROWS_PER_BUCKET = 4;
const SEPARATOR = '\x1f';
/** Only the end of a longer text is hashed, which bounds what one query brings. */
const HASHED_CHARACTERS = 64;
const MAX_RANGES = 16;
/** Scanning this many rows takes about as long as another query. */
const MIN_GAP_ROWS = 50_000;
const NONE = -1;

/** The primes of FNV and xxHash. */
const BUCKET_PRIME = 0x01000193;
const MARK_PRIME = 0x9e3779b1;

export interface RowIndex {
  /** A second hash for each row. Reusing the bucket's hash would give many false positives. */
  marks: Int16Array;
  /** Hash chains: each bucket's last row, and each row's predecessor in its bucket. */
  lasts: Int32Array;
  earlier: Int32Array;
}

type Lender = (table: TableData, column: Column) => Promise<RowIndex>;

const lenders = new WeakMap<SqlConnection, Lender>();
const findersOf = memoize<Column, [], Cache>(() => new Cache());

/** Threads share such memory, where a host has it, and do not copy it. */
function memory(bytes: number): ArrayBufferLike {
  const Memory = typeof SharedArrayBuffer === 'undefined' ? ArrayBuffer : SharedArrayBuffer;
  return new Memory(bytes);
}

/**
 * Where the rows with a given text in one column may lie, by two hashes of it. It takes 7 bytes a
 * row. Without it each fetch scans the table, and a release ten times the size takes a hundred
 * times as long. DuckDB's own indexes are several times as large, and cannot spill to disk.
 */
export class RowFinder {
  private constructor(readonly index: RowIndex) {}

  /** Finders for this connection are then another thread's, which builds each once. */
  static borrow(sql: SqlConnection, lender: Lender): void {
    lenders.set(sql, lender);
  }

  static of(sql: SqlConnection, table: TableData, column: Column): Promise<RowFinder> {
    const lender = lenders.get(sql);
    return findersOf(column).memoize(table.sqlName, async () =>
      lender ? new RowFinder(await lender(table, column)) : RowFinder.build(sql, table, column),
    );
  }

  private static async build(
    sql: SqlConnection,
    table: TableData,
    column: Column,
  ): Promise<RowFinder> {
    const finder = new RowFinder({
      marks: new Int16Array(memory(table.rows * 2)),
      earlier: new Int32Array(memory(table.rows * 4)),
      lasts: new Int32Array(memory(Math.ceil(table.rows / ROWS_PER_BUCKET) * 4)).fill(NONE),
    });
    const separator = quoteText(SEPARATOR);
    const hashed = `replace(right(${column.id}, ${HASHED_CHARACTERS}), ${separator}, '')`;
    for (let start = 0; start < table.rows; start += ROWS_PER_QUERY) {
      const cells = await sql.query(
        `SELECT string_agg(concat(pos, ' ', ${hashed}, ${separator}), '') FROM ${table.sqlName}
         WHERE pos >= ${start} AND pos < ${start + ROWS_PER_QUERY} AND ${column.id} IS NOT NULL
         GROUP BY pos // ${ROWS_PER_CELL}`,
      );
      for (const [cell] of cells) finder.addAll(cell ?? '');
    }
    return finder;
  }

  /** In order, the places of all rows with these texts and maybe others. Undefined past `limit`. */
  find(texts: readonly string[], limit: number): number[] | undefined {
    const { marks, lasts, earlier } = this.index;
    const places: number[] = [];
    for (const text of new Set(texts.map(hashedPart))) {
      const mark = markOf(text, 0, text.length);
      let row = lasts[this.bucketOf(text, 0, text.length)] ?? NONE;
      for (; row !== NONE; row = earlier[row] ?? NONE) {
        if (marks[row] === mark && places.push(row) > limit) return undefined;
      }
    }
    return unique(places).sort((left, right) => left - right);
  }

  /** Each row is its place, a space, its text and the separator. */
  private addAll(cell: string): void {
    const { marks, lasts, earlier } = this.index;
    let at = 0;
    while (at < cell.length) {
      let row = 0;
      for (; cell[at] !== ' '; at += 1) row = row * 10 + cell.charCodeAt(at) - 0x30;
      const end = cell.indexOf(SEPARATOR, at);
      const bucket = this.bucketOf(cell, at + 1, end);
      marks[row] = markOf(cell, at + 1, end);
      earlier[row] = lasts[bucket] ?? NONE;
      lasts[bucket] = row;
      at = end + 1;
    }
  }

  private bucketOf(text: string, start: number, end: number): number {
    return (hashOf(text, start, end, BUCKET_PRIME) >>> 1) % this.index.lasts.length;
  }
}

/** The same part of a text that the SQL above takes. DuckDB counts code points. */
function hashedPart(text: string): string {
  const isShort = text.length <= HASHED_CHARACTERS;
  const end = isShort ? text : Array.from(text).slice(-HASHED_CHARACTERS).join('');
  return end.replaceAll(SEPARATOR, '');
}

function markOf(text: string, start: number, end: number): number {
  return hashOf(text, start, end, MARK_PRIME) >> 16;
}

function hashOf(text: string, start: number, end: number, prime: number): number {
  let hash = prime | 0;
  for (let at = start; at < end; at += 1) {
    hash = Math.imul(hash ^ text.charCodeAt(at), prime);
    hash ^= hash >>> 15;
  }
  return hash;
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
    // As one text, since DuckDB takes longer to plan for many numbers than to fetch their rows.
    const list = `SELECT CAST(unnest(string_split('${near.join(' ')}', ' ')) AS BIGINT)`;
    return `pos BETWEEN ${near[0] ?? 0} AND ${near.at(-1) ?? 0} AND pos IN (${list})`;
  });
}
