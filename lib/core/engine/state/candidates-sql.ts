import { unique } from '../../collections';
import { momentText, parseMoment } from '../../format/dates';
import type { Json } from '../../format/json';
import { valueText } from '../../format/values';
import { allOf, anyOf, quoteText } from '../../sql/quote';
import type { Column } from '../../tables/column';
import { keyInSql } from '../../tables/rows';
import { DATED_TEXT, type ValueType } from '../../tables/scalar-types';
import type { Table } from '../../tables/table-store';
import type { TableSchema } from './table-schema';

const DAY_MS = 86_400_000;

/**
 * A condition that holds for every row that has one of `tuples` in these columns, and maybe for
 * others. The engine's own comparison then decides, so large and small tables give one answer.
 */
export function candidatesSql(
  table: Table,
  schema: TableSchema,
  names: readonly string[],
  tuples: readonly Json[][],
): string {
  const conditions = names.map((name, index) => {
    const column = table.columns.find((candidate) => candidate.name === name);
    if (!column) return 'true';
    const values = unique(tuples.map((tuple) => tuple[index] ?? null));
    const present = values.filter((value) => value !== null);
    return anyOf([
      ...(present.length < values.length ? [`${column.id} IS NULL`] : []),
      ...(present.length > 0 ? [valuesSql(column, schema.type(name), present)] : []),
    ]);
  });
  return allOf(conditions);
}

function valuesSql(column: Column, type: ValueType, values: readonly Json[]): string {
  const tokens = values.map((value) => type.token(value));
  if (type === DATED_TEXT) {
    return `left(${column.id}, 10) IN (${unique(tokens.flatMap(daysAround)).map(quoteText).join(', ')})`;
  }
  switch (column.kind) {
    case 'float':
    case 'decimal':
    case 'date':
    case 'timestamp':
    case 'time': {
      const literals = tokens.map((token) => `TRY_CAST(${quoteText(token)} AS ${column.type})`);
      return `${column.id} IN (${literals.join(', ')})`;
    }
    case 'json':
      // One object has many spellings.
      if (values.some((value) => typeof value === 'object')) return `${column.id} IS NOT NULL`;
      return keyInSql(column, values.map(valueText));
    default:
      return keyInSql(column, tokens);
  }
}

/** With a zone, a moment may be written under the day before or after. */
function daysAround(token: string): string[] {
  const moment = parseMoment(token);
  if (!moment) return [Array.from(token).slice(0, 10).join('')];
  return [-DAY_MS, 0, DAY_MS].map((shift) =>
    momentText({ ...moment, milliseconds: moment.milliseconds + shift }).slice(0, 10),
  );
}
