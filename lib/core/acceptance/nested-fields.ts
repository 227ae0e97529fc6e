import { own } from '../collections';
import { parseMoment } from '../format/dates';
import { isInteger, isJsonObject, type Json } from '../format/json';
import { shown } from '../format/shown';
import type { SpecColumnType } from '../format/spec';
import type { Inspection } from '../release/context';
import { cellToJson, type Column } from '../tables/column';
import { textSql } from '../tables/column-sql';
import { INSERT_BATCH_ROWS } from '../tables/part';
import type { Table } from '../tables/table-store';
import { counted } from '../words';
import { judged, unchecked, type Measure } from './requirement';

const FITS: Record<SpecColumnType, (value: Json) => boolean> = {
  any: () => true,
  string: (value) => typeof value === 'string',
  integer: isInteger,
  number: (value) =>
    typeof value === 'string'
      ? /^-?(0|[1-9]\d*)\.\d+$/.test(value)
      : typeof value === 'number' || typeof value === 'bigint',
  boolean: (value) => typeof value === 'boolean',
  date: (value) => typeof value === 'string' && parseMoment(value)?.hasTime === false,
  timestamp: (value) => typeof value === 'string' && parseMoment(value)?.hasTime === true,
};

/** What lies at the end of the steps. Undefined stands for a value that lacks the next of them. */
function valuesAt(value: Json | undefined, steps: readonly string[]): (Json | undefined)[] {
  const [step, ...rest] = steps;
  if (step === undefined || value === undefined) return [value];
  if (value === null) return [];
  if (step !== '[]') return valuesAt(isJsonObject(value) ? own(value, step) : undefined, rest);
  return Array.isArray(value) ? value.flatMap((item) => valuesAt(item, rest)) : [undefined];
}

/** Measures a field inside a nested column, such as `address.zip`, by its values. */
export async function measureNested(
  { sql }: Inspection,
  table: Table,
  column: Column,
  steps: readonly string[],
  wanted: SpecColumnType,
): Promise<Measure> {
  const seen = { lacking: 0, held: 0, values: 0, misfits: 0 };
  let example: Json = null;
  for (let start = 0; start < table.rows; start += INSERT_BATCH_ROWS) {
    const rows = await sql.query(
      `SELECT ${textSql(column)} FROM ${table.sqlName}
       WHERE pos >= ${start} AND pos < ${start + INSERT_BATCH_ROWS} ORDER BY pos`,
    );
    for (const value of rows.flatMap(([cell = null]) =>
      valuesAt(cellToJson(column.kind, cell), steps),
    )) {
      seen[value === undefined ? 'lacking' : 'held'] += 1;
      if (value === undefined || value === null) continue;
      seen.values += 1;
      if (FITS[wanted](value)) continue;
      seen.misfits += 1;
      example ??= value;
    }
  }
  if (seen.held === 0) {
    return seen.lacking > 0
      ? judged(false, `no such field in ${column.name}`)
      : unchecked(`${column.name} has no values to show its fields`);
  }
  if (seen.misfits > 0) {
    const misfits = counted(seen.misfits, 'value is', 'values are');
    return judged(false, `${misfits} no ${wanted}, such as ${shown(example)}`);
  }
  if (wanted === 'any') return judged(true, counted(seen.values, 'value'));
  if (seen.values === 0) return unchecked('the field has no values to show its type');
  return judged(true, `${wanted}, in ${counted(seen.values, 'value')}`);
}
