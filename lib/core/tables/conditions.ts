import { anyOf, quoteText } from '../sql/quote';
import type { Column } from './column';
import { textSql } from './column-sql';
import { keyTextSql } from './rows';
import type { Table } from './table-store';

const ISO_TIME = String.raw`([01]\d|2[0-3]):[0-5]\d(:[0-5]\d([.,]\d{1,9})?)?`;
const ISO_ZONE = String.raw`(Z|[+-]([01]\d|2[0-3])(:?[0-5]\d)?)`;
const ISO_MOMENT = String.raw`(?i)\d{4}-\d\d-\d\d([T ]${ISO_TIME}${ISO_ZONE}?)?`;
const MONTH = '(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\\.?';
const DATE_SHAPES = [
  String.raw`\d{1,4}[-/.]\d{1,2}[-/.]\d{1,4}`,
  String.raw`\d{1,2}(st|nd|rd|th)?[-/ ]${MONTH}[-/, ]+\d{2,4}`,
  String.raw`${MONTH} +\d{1,2}(st|nd|rd|th)?,? +\d{4}`,
];
const LOOKS_LIKE_DATE = String.raw`(?i)^\s*([a-z]{3,9},? )?(${DATE_SHAPES.join('|')})`;

/** The key's parts, as they are compared. */
export function keyPartsSql({ key }: Table): string {
  return key.map((column) => (column.kind === 'json' ? keyTextSql(column) : column.id)).join(', ');
}

/** pandas writes a missing id as NaN. */
export function nullKeySql({ key }: Table): string {
  return anyOf(
    key.map(({ id, kind }) => `${id} IS NULL${kind === 'float' ? ` OR isnan(${id})` : ''}`),
  );
}

/** True for the rows whose key is null, or is also another row's. */
export function repeatedKeySql(table: Table): string {
  if (table.key.length === 0) return 'false';
  const repeated = `SELECT unnest(list(pos)) FROM ${table.sqlName}
    GROUP BY ${keyPartsSql(table)} HAVING count(*) > 1`;
  return anyOf([nullKeySql(table), `pos IN (${repeated})`]);
}

/** True where a value is written like a date, in any country's way. */
export function looksLikeDateSql(column: Column): string {
  return `regexp_matches(${keyTextSql(column)}, ${quoteText(LOOKS_LIKE_DATE)})`;
}

/** True where there is a value, and it is not an ISO 8601 date or time that the calendar has. */
export function badDateSql(column: Column): string {
  const text = keyTextSql(column);
  return `(${text} IS NOT NULL AND NOT (regexp_full_match(${text}, ${quoteText(ISO_MOMENT)})
    AND TRY_CAST(left(${text}, 10) AS DATE) IS NOT NULL))`;
}

/** In JSON, a list or map of amounts is fine as long as none of them has a fraction. */
export function notIntegerSql(column: Column): string {
  return column.kind === 'json'
    ? String.raw`regexp_matches(${textSql(column)}, '^"|^(true|false)|(^|[\[,:])"?-?\d+\.\d*[1-9]')`
    : String.raw`NOT regexp_full_match(${textSql(column)}, '-?\d+(\.0+)?')`;
}
