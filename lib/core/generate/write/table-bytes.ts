import Papa from 'papaparse';
import { utf8, type Bytes } from '../../bytes';
import { parseMoment } from '../../format/dates';
import type { Json } from '../../format/json';
import type { TableFormat } from '../../format/spec';
import { ParquetStream, type ParquetType } from '../../tables/write-parquet';
import type { GeneratedRow, TableDefinition } from '../domain';
import { DAY_MS } from '../values';

type ColumnType = TableDefinition['columns'][string];

const ROWS_PER_GROUP = 50_000;
const ROWS_PER_CHUNK = 5_000;

const PARQUET_TYPES: Partial<Record<ColumnType, ParquetType>> = {
  string: { type: 'BYTE_ARRAY', converted_type: 'UTF8' },
  integer: { type: 'INT64' },
  number: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
  date: { type: 'INT32', converted_type: 'DATE' },
  timestamp: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MILLIS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' },
  },
};

/** Makes a table's file, a piece at a time. It is plain JavaScript, so both hosts agree. */
export class TableEncoder {
  rows = 0;
  private readonly names: string[];
  private readonly types: ColumnType[];
  private readonly textKey: number;
  private readonly parquet: ParquetStream | undefined;
  /** The values that are not yet written, by column. */
  private waiting: Json[][];

  constructor(
    private readonly format: TableFormat,
    { columns, key }: TableDefinition,
  ) {
    this.names = Object.keys(columns);
    this.textKey =
      typeof key === 'string' && columns[key] === 'string' ? this.names.indexOf(key) : -1;
    this.types = Object.values(columns);
    this.waiting = this.names.map(() => []);
    const fields = Object.entries(columns).map(([name, type]) => ({
      name,
      element: PARQUET_TYPES[type] ?? {},
    }));
    this.parquet = format === 'parquet' ? new ParquetStream(fields) : undefined;
  }

  /** Returns the pieces that are ready, which most often are none. */
  add(rows: Iterable<Json[]>): Bytes[] {
    const pieces: Bytes[] = [];
    const batch = this.parquet ? ROWS_PER_GROUP : ROWS_PER_CHUNK;
    for (const row of rows) {
      const { waiting } = this;
      for (let at = 0; at < row.length; at += 1) waiting[at]?.push(row[at] ?? null);
      this.rows += 1;
      if (this.rows % batch === 0) pieces.push(this.flush());
    }
    return pieces;
  }

  finish(): Bytes[] {
    const isEmpty = this.waiting[0]?.length === 0;
    const pieces = isEmpty && (this.rows > 0 || this.format !== 'csv') ? [] : [this.flush()];
    return this.parquet ? [...pieces, this.parquet.finish()] : pieces;
  }

  private flush(): Bytes {
    const { names, types, waiting: columns } = this;
    this.waiting = names.map(() => []);
    if (this.parquet) {
      return this.parquet.write(
        columns.map((values, at) =>
          at === this.textKey ? keyBytes(values as string[]) : parquetValues(types[at], values),
        ),
      );
    }
    const rows = (columns[0] ?? []).map((_, index) => columns.map((values) => values[index]));
    if (this.format === 'jsonl') {
      return linesBytes(
        rows.map((row) => Object.fromEntries(names.map((name, at) => [name, row[at]]))),
      );
    }
    const header = rows.length === this.rows ? [names] : [];
    const cells = [...header, ...rows];
    return utf8(`${Papa.unparse(cells, { newline: '\n' })}\n`);
  }
}

/** Each row's values, in the order of the columns. */
export function valuesOf({ columns }: TableDefinition, rows: readonly GeneratedRow[]): Json[][] {
  const names = Object.keys(columns);
  return rows.map((row) => names.map((name) => row[name] ?? null));
}

/** Generated values need none of the care that `stringifyJson` takes, and this is much quicker. */
export function linesBytes(values: readonly unknown[]): Bytes {
  return utf8(values.map((value) => `${JSON.stringify(value)}\n`).join(''));
}

/** No key repeats, so the writer would encode each by itself, which is far slower. */
function keyBytes(keys: string[]): unknown[] {
  const whole = keys.join('');
  const bytes = utf8(whole);
  if (bytes.length !== whole.length) return keys;
  let end = 0;
  return keys.map(({ length }) => bytes.subarray(end, (end += length)));
}

function millisecondsOf(time: string): number {
  const moment = parseMoment(time);
  return moment?.fraction === '' ? moment.milliseconds : Date.parse(time);
}

function parquetValues(type: ColumnType | undefined, values: Json[]): unknown[] {
  const each = (convert: (value: Json) => unknown): unknown[] =>
    values.map((value) => (value === null ? null : convert(value)));
  if (type === 'date')
    return each((day) => (parseMoment(day as string)?.milliseconds ?? NaN) / DAY_MS);
  if (type === 'timestamp') return each((time) => BigInt(millisecondsOf(time as string)));
  return type === 'integer' ? each((whole) => BigInt(whole as number | bigint)) : values;
}
