import type { Bytes } from '../bytes';
import type { SourceFile } from '../files/source';
import type { Level } from './precedence';

/** Values leave DuckDB as text: Arrow's decimals, dates and 128-bit sums mislead in JavaScript. */
export type Cell = string | null;

/** Resolves once nothing more urgent is under way. Long work calls it between its steps. */
export type YieldToUrgent = () => Promise<void>;

export interface ParquetPlan {
  /** Rows in each row group, by the group's own count. */
  rowGroups: number[];
  /** Only this many rows from the start are needed. A host may load more. */
  firstRows?: number | undefined;
  yieldToUrgent?: YieldToUrgent;
}

export type ByteRanges = Pick<SourceFile, 'slice'>;

/** Keeps texts out of memory, and gives one back without waiting. */
export interface Shelf {
  /** The size from which a file's entries belong there. */
  fromBytes: number;
  /** Returns its place. */
  put(text: string): number;
  get(place: number): string;
}

/** The core's whole view of DuckDB. */
export interface SqlConnection {
  /** Runs one statement. Anything but text and integers must be cast to text in the statement. */
  query(sql: string, signal?: AbortSignal, yieldToUrgent?: YieldToUrgent): Promise<Cell[][]>;
  /** Appends rows to an existing table, which casts each text to its column's type. */
  appendText(table: string, rows: readonly Cell[][]): Promise<void>;
  /** Creates a table with the file's columns in order, under any names. */
  loadParquet(table: string, file: SourceFile, plan: ParquetPlan): Promise<void>;
  /** Does what `yieldTurn` says, without a statement. */
  turn?: (() => Promise<void>) | undefined;
  /** Keeps bytes where the database spills to, for as long as it runs. A browser has no such place. */
  stash?: ((bytes: Bytes) => Promise<ByteRanges>) | undefined;
  /** In that same place. */
  shelf?: Shelf | undefined;
  /** Present on a scheduler's lane. */
  request?: {
    priority: Level;
    signal?: AbortSignal | undefined;
    withSignal(signal: AbortSignal): SqlConnection;
  };
}

/**
 * Waits behind more urgent statements, and rejects if the lane has been cancelled. A bare `await`
 * would not let a worker hear its messages.
 */
export async function yieldTurn(sql: SqlConnection): Promise<void> {
  await (sql.turn ? sql.turn() : sql.query('SELECT 1'));
}

export async function queryNumber(sql: SqlConnection, statement: string): Promise<number> {
  const rows = await sql.query(statement);
  return Number(rows[0]?.[0] ?? 0);
}
