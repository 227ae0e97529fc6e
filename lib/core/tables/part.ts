import type { Problem } from '../errors';
import type { SourceFile } from '../files/source';
import type { Cell, SqlConnection } from '../sql/connection';
import { columnId, type Column } from './column';

/** One file of a table, loaded into DuckDB. */
export interface Part {
  columns: Column[];
  rows: number;
}

export type PartLoader = (
  sql: SqlConnection,
  sqlName: string,
  file: SourceFile,
  report: (problem: Problem) => void,
  /** Only this many rows from the start are needed. A loader may load more. */
  firstRows?: number,
) => Promise<Part>;

export const INSERT_BATCH_ROWS = 20_000;

export async function createTextTable(
  sql: SqlConnection,
  sqlName: string,
  columnNames: readonly string[],
): Promise<void> {
  const definitions = columnNames.map((name) => `${name} VARCHAR`);
  await sql.query(`CREATE OR REPLACE TABLE ${sqlName} (${definitions.join(', ')})`);
}

/** How a text file's records become rows. */
export interface Reading<T> {
  columns: Column[];
  /** All else that `cellsOf` depends on. */
  settings: unknown;
  cellsOf: (record: T) => Cell[];
}

/** A guess at the columns rests on this many cells, and as many are appended at a time. */
const CELLS_PER_APPEND = 50_000;
/** Each append costs time and memory for every column, however few its rows. */
const ROWS_PER_APPEND = 1_000;
/** Text is cast to a decimal of more digits many times as slowly, so that is done in two steps. */
const QUICK_DIGITS = 18;

/** A decimal column that is held in a narrower `type` while it loads and its values fit. */
interface Narrowed {
  column: Column;
  at: number;
  type: string;
  fitting: RegExp;
}

function narrowed(column: Column, at: number): Narrowed[] {
  const scale = Number(/^DECIMAL\(\d+,(\d+)\)$/.exec(column.type)?.[1] ?? QUICK_DIGITS);
  if (scale >= QUICK_DIGITS) return [];
  const fitting = new RegExp(`^-?\\d{1,${QUICK_DIGITS - scale}}(\\.\\d{0,${scale}})?$`);
  return [{ column, at, type: `DECIMAL(${QUICK_DIGITS},${scale})`, fitting }];
}

/**
 * A column's type rests on every row, but the first thousands mostly show it. So records are loaded
 * as they are surveyed, and the file is read again only if a later one changes how they are read.
 */
export class TextLoad<T> {
  private pending: T[] = [];
  private guess: string | undefined;
  private narrowed: Narrowed[] = [];
  private isGivenUp = false;
  private rows = 0;

  constructor(
    private readonly sql: SqlConnection,
    private readonly sqlName: string,
  ) {}

  /** Takes the next record of the table. */
  add(record: T): void {
    if (!this.isGivenUp) this.pending.push(record);
  }

  giveUp(): void {
    this.isGivenUp = true;
    this.pending = [];
  }

  /** `reading` must fit every record so far. */
  async pause(reading: Reading<T>): Promise<void> {
    const cells = this.pending.length * Math.max(1, reading.columns.length);
    if (cells >= CELLS_PER_APPEND && this.pending.length >= ROWS_PER_APPEND)
      await this.flush(reading, false);
  }

  /** `again` gives every record, in case it is needed. */
  async finish(reading: Reading<T>, again: () => AsyncIterable<T[]>): Promise<Part> {
    if (!this.isGivenUp) await this.flush(reading, true);
    if (this.isGivenUp) {
      [this.guess, this.isGivenUp, this.rows] = [undefined, false, 0];
      for await (const records of again()) {
        for (const record of records) this.add(record);
        await this.pause(reading);
      }
      await this.flush(reading, true);
    }
    return { columns: reading.columns, rows: this.rows };
  }

  /** DuckDB casts each text to its column's type as it is appended. */
  private async flush({ columns, settings, cellsOf }: Reading<T>, isLast: boolean): Promise<void> {
    const { sql, sqlName } = this;
    const guess = JSON.stringify([
      columns.map(({ name, kind, type }) => [name, kind, type]),
      settings,
    ]);
    if (this.guess === undefined) {
      await this.create(columns, isLast);
      this.guess = guess;
    }
    if (guess !== this.guess) {
      this.giveUp();
      return;
    }
    const rows = this.pending.splice(0).map(columns.length > 0 ? cellsOf : () => [null]);
    await this.widen(({ at, fitting }) => rows.some((row) => !fitting.test(row[at] ?? '0')));
    if (rows.length > 0) await sql.appendText(sqlName, rows);
    this.rows += rows.length;
    if (isLast) await this.widen(() => true);
  }

  private async create(columns: readonly Column[], isSmall: boolean): Promise<void> {
    this.narrowed = isSmall ? [] : columns.flatMap(narrowed);
    const types = new Map(this.narrowed.map(({ column, type }) => [column, type]));
    const definitions = columns.map((column) => `${column.id} ${types.get(column) ?? column.type}`);
    // DuckDB has no table without columns.
    const listed = definitions.join(', ') || `${columnId(0)} VARCHAR`;
    await this.sql.query(`CREATE OR REPLACE TABLE ${this.sqlName} (${listed})`);
  }

  private async widen(isDue: (narrow: Narrowed) => boolean): Promise<void> {
    const due = this.narrowed.filter(isDue);
    this.narrowed = this.narrowed.filter((narrow) => !due.includes(narrow));
    for (const { column } of due) {
      await this.sql.query(`ALTER TABLE ${this.sqlName} ALTER ${column.id} TYPE ${column.type}`);
    }
  }
}
