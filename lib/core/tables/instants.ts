import { momentText, parseMoment } from '../format/dates';
import { escapeRegExp } from '../regexp';
import type { Cell } from '../sql/connection';
import { quoteText } from '../sql/quote';
import type { Column } from './column';
import { holdsCodes } from './csv-column';
import { DateLearner } from './date-learner';
import type { TableData } from './load-table';
import { createTextTable, INSERT_BATCH_ROWS } from './part';
import type { Access } from './warehouse';
import { isoDate, type DateOrder } from './written-dates';

// Dates and times in a text column stay as they were written, since tools and tasks read them so.
// Only to sort and compare them are they turned into instants, and only where text would not do.

const SAMPLE_ROWS = 100;
const CLOCK = /^\s*\d\d?:\d\d(:\d\d([.,]\d+)?)?\s?([AP]M)?\s*$/i;
const PADDED_CLOCK = /^\d\d:\d\d(:\d\d(\.\d+)?)?$/;
/** What DuckDB reads itself, in the browser too. */
const USUAL_MOMENT = String.raw`\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-]\d\d(:?\d\d)?)?)?`;

type Rows = Pick<TableData, 'sqlName' | 'columns'>;

/** A text column of dates, or of times of day. */
export interface Times {
  isClock: boolean;
  /** The one `spellingOf` all of its times, if they have one. Their order is then that of the text. */
  spelling: string | undefined;
}

export interface Instants {
  /** Each row's instant in UTC, which is null where it has none. */
  sql: string;
  type: 'TIMESTAMP' | 'TIMESTAMP_NS' | 'TIME';
  /** Where some of its dates depend on it. */
  order: DateOrder | undefined;
  /** Why its dates could be read in two ways. */
  doubt: string | undefined;
  /** A value that is neither empty nor a time. */
  odd: string | undefined;
}

export function isClockTime(text: string): boolean {
  return CLOCK.test(text);
}

/** A pattern for the ISO 8601 texts that are written just like this one, and in its zone. */
export function spellingOf(text: string): string | undefined {
  if (!parseMoment(text) && !PADDED_CLOCK.test(text)) return undefined;
  const offset = /:[\d.,]+([+-][\d:]+)$/.exec(text)?.[1] ?? '';
  const local = text.slice(0, text.length - offset.length);
  return local.replace('.', '\\.').replace(/\d/g, '\\d') + escapeRegExp(offset);
}

/** Any spelling of an instant as `momentText`. A time of day is on 1 January 1970. */
export function utcText(text: string, order: DateOrder): string | undefined {
  const moment = parseMoment(isoDate(isClockTime(text) ? `1970-01-01 ${text}` : text, order) ?? '');
  return moment && momentText(moment);
}

export function timesIn(
  access: Access,
  { sqlName }: Rows,
  { id, name, kind, type }: Column,
): Promise<Times | undefined> {
  if (kind !== 'text' || type !== 'VARCHAR') return Promise.resolve(undefined);
  return access.warehouse.share(access.sql, ['times', sqlName, id], async (sql) => {
    const select = `SELECT left(${id}, 100) FROM ${sqlName} WHERE ${id} <> ''`;
    const rows = await sql.query(`${select} LIMIT ${SAMPLE_ROWS}`);
    const sample = rows.map(([value]) => value ?? '').filter((value) => /\d/.test(value));
    const isDate = (value: string): boolean =>
      holdsCodes(name) ? parseMoment(value) !== undefined : new DateLearner().add(value);
    const isClock = sample.every((value) => isClockTime(value) && utcText(value, 'day'));
    const times = isClock ? sample : sample.filter(isDate);
    const [first] = times;
    const isMostly = times.length * 2 > sample.length && times.length * 4 > rows.length;
    if (first === undefined || !isMostly) return undefined;

    const spelling = spellingOf(first);
    if (spelling === undefined) return { isClock, spelling };
    const others = await sql.query(
      `${select} AND CASE WHEN regexp_full_match(${id}, ${quoteText(spelling)}) THEN false
         ELSE regexp_matches(${id}, '\\d') END LIMIT 1`,
    );
    return { isClock, spelling: others.length === 0 ? spelling : undefined };
  });
}

/** Whether a column has text in it, and that is no times. */
export async function holdsOtherText(access: Access, rows: Rows, column: Column): Promise<boolean> {
  const { id, kind, type } = column;
  if (kind !== 'text' || type !== 'VARCHAR' || (await timesIn(access, rows, column))) return false;
  return access.warehouse.share(access.sql, ['has text', rows.sqlName, id], async (sql) => {
    return (await sql.query(`SELECT 1 FROM ${rows.sqlName} WHERE ${id} <> '' LIMIT 1`)).length > 0;
  });
}

/** For a column that `timesIn` has accepted. */
export function instantsIn(access: Access, rows: Rows, column: Column): Promise<Instants> {
  const { id } = column;
  return access.warehouse.share(access.sql, ['instants', rows.sqlName, id], async (sql, lookup) => {
    const shared = { ...access, sql };
    const isClock = (await timesIn(shared, rows, column))?.isClock === true;
    const { values, learner } = await unusualIn(shared, rows, column);
    let { order, doubt } = learner.settle(new Set());
    if (doubt !== undefined) ({ order, doubt } = learner.settle(await ordersIn(shared, rows)));

    const pairs = values.map((raw): Cell[] => [
      raw,
      (isClockTime(raw) === isClock ? utcText(raw, order ?? 'day') : undefined) ?? null,
    ]);
    const odd = pairs.find(([raw, utc]) => utc === null && raw?.trim())?.[0] ?? undefined;
    let text = id;
    if (pairs.length > 0) {
      await createTextTable(sql, lookup, ['raw', 'utc']);
      for (let start = 0; start < pairs.length; start += INSERT_BATCH_ROWS) {
        await sql.appendText(lookup, pairs.slice(start, start + INSERT_BATCH_ROWS));
      }
      text = `coalesce((SELECT coalesce(utc, '') FROM main.${lookup} WHERE raw = ${id}), ${id})`;
    }
    const micros = `epoch_us(TRY_CAST(${text} AS TIMESTAMPTZ))`;
    const found = { order, doubt, odd };
    if (isClock) return { ...found, type: 'TIME', sql: `CAST(make_timestamp(${micros}) AS TIME)` };

    const nanos = `CAST(rpad(regexp_extract(${id}, ':\\d\\d[.,]\\d{6}(\\d+)', 1), 3, '0') AS INTEGER)`;
    const has = async (condition: string): Promise<boolean> =>
      (await sql.query(`SELECT 1 FROM ${rows.sqlName} WHERE ${condition} LIMIT 1`)).length > 0;
    // A count of nanoseconds reaches only some 290 years from 1970.
    return (await has(`length(${id}) > 26 AND ${nanos} > 0`)) &&
      !(await has(`abs(${micros}) > 9e15`))
      ? { ...found, type: 'TIMESTAMP_NS', sql: `make_timestamp_ns(${micros} * 1000 + ${nanos})` }
      : { ...found, type: 'TIMESTAMP', sql: `make_timestamp(${micros})` };
  });
}

/** The values that DuckDB cannot be left to read. */
async function unusualIn(
  { sql }: Access,
  { sqlName }: Rows,
  { id }: Column,
): Promise<{ values: string[]; learner: DateLearner }> {
  const isUsual = `regexp_full_match(${id}, ${quoteText(USUAL_MOMENT)})
    AND TRY_CAST(${id} AS TIMESTAMP) IS NOT NULL`;
  const rows = await sql.query(
    `SELECT DISTINCT ${id} FROM ${sqlName} WHERE ${id} <> '' AND NOT (${isUsual}) ORDER BY 1`,
  );
  const values = rows.map(([value]) => value ?? '');
  const learner = new DateLearner();
  for (const value of values) learner.add(value);
  return { values, learner };
}

async function ordersIn(access: Access, rows: Rows): Promise<Set<DateOrder>> {
  const orders = new Set<DateOrder>();
  for (const column of rows.columns) {
    const times = await timesIn(access, rows, column);
    if (!times || times.spelling !== undefined) continue;
    const { learner } = await unusualIn(access, rows, column);
    for (const order of learner.shownOrders) orders.add(order);
  }
  return orders;
}

/** The instants of a column whose order as text is not its order in time. */
export async function mixedInstants(
  access: Access,
  rows: Rows,
  column: Column,
): Promise<Instants | undefined> {
  const times = await timesIn(access, rows, column);
  return times && times.spelling === undefined ? instantsIn(access, rows, column) : undefined;
}
