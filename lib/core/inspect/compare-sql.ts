import { InputError } from '../errors';
import { quoteText } from '../sql/quote';
import type { Column } from '../tables/column';
import { comparableSql, literalSql } from '../tables/column-sql';
import {
  instantsIn,
  isClockTime,
  mixedInstants,
  spellingOf,
  timesIn,
  utcText,
} from '../tables/instants';
import type { Table } from '../tables/table-store';
import type { Warehouse } from '../tables/warehouse';
import type { DateOrder } from '../tables/written-dates';

export type Sign = '=' | 'IS DISTINCT FROM' | '>=' | '<=';

/** What orders a column's rows. Dates that could be read in two ways stay in the order of their text. */
export async function sortSql(warehouse: Warehouse, table: Table, column: Column): Promise<string> {
  const instants = await mixedInstants(warehouse, table, column);
  return instants && instants.doubt === undefined ? instants.sql : column.id;
}

/** Holds a column against what a user typed. Times compare as instants, however either is spelt. */
export async function comparisonSql(
  warehouse: Warehouse,
  table: Table,
  column: Column,
  [sign, text]: [Sign, string],
): Promise<string> {
  const { name, kind } = column;
  const plainly = (value = text): string =>
    `${comparableSql(column)} ${sign} ${literalSql(column, value)}`;
  if (kind === 'date' || kind === 'timestamp') {
    // A cast to a timestamp without a zone would drop the offset.
    return plainly(isClockTime(text) ? text : typedInstant(text));
  }
  const times = await timesIn(warehouse, table, column);
  if (!times || (times.spelling && times.spelling === spellingOf(text))) return plainly();

  const isRange = sign === '>=' || sign === '<=';
  const { sql, type, order, doubt } = await instantsIn(warehouse, table, column);
  if (doubt !== undefined) {
    if (isRange) throw new InputError(`The dates of ${name} have no certain order: ${doubt}.`);
    return plainly();
  }
  const instant = isClockTime(text) === times.isClock ? typedInstant(text, order) : undefined;
  if (instant !== undefined) {
    return `${sql} ${sign} CAST(${quoteText(times.isClock ? instant.slice(11) : instant)} AS ${type})`;
  }
  // The start of a date, such as 2026-03, has its place among texts that are all written alike.
  if (!isRange || times.spelling) return plainly();
  const [holds, example] = times.isClock ? ['times', '09:30'] : ['dates', '2026-03-01'];
  throw new InputError(`${name} holds ${holds}. Write "${text}" as in ${example}.`);
}

function typedInstant(text: string, order?: DateOrder): string | undefined {
  const [day, month] = [utcText(text, 'day'), utcText(text, 'month')];
  if (day === undefined || month === undefined || day === month) return day ?? month;
  if (order) return order === 'day' ? day : month;
  throw new InputError(
    `"${text}" may be ${day.slice(0, 10)} or ${month.slice(0, 10)}. Write the one that you mean.`,
  );
}
