import { quoteText } from '../sql/quote';
import type { Column } from '../tables/column';
import { textSql } from '../tables/column-sql';
import { CURLY_QUOTES, searchable } from '../words';

/** A nested field's name, or else a string to pass over. A name like an id or a date is data. */
const FIELD_NAME = String.raw`"\pL[\pL_ .-]*(?:\d\d?[\pL_]*)?":|("(?:[^"\\]|\\.)*")`;

/** True where the column shows the text, in any casing and with any kind of quotation mark. */
export function containsSql(column: Column, text: string): string {
  const wanted = asStored(column, text);
  const hasQuotes = /['"]/.test(searchable(wanted));
  const folded = (sql: string): string =>
    hasQuotes
      ? `translate(lower(${sql}), ${quoteText(CURLY_QUOTES)}, ${quoteText(searchable(CURLY_QUOTES))})`
      : `lower(${sql})`;
  const holds = (sql: string): string => `contains(${folded(sql)}, ${folded(quoteText(wanted))})`;
  const cell = textSql(column);
  if (column.kind !== 'json') return holds(cell);
  const unescaped = (sql: string): string => (hasQuotes ? `replace(${sql}, '\\"', '"')` : sql);
  // The pattern is slow, so only cells that hold the text somewhere are put to it.
  const values = `regexp_replace(${cell}, ${quoteText(FIELD_NAME)}, '\\1', 'g')`;
  return `CASE WHEN ${holds(unescaped(cell))} THEN ${holds(unescaped(values))} ELSE false END`;
}

/** Money is shown as `9,462.13`, and stored as 946213. */
function asStored({ name, kind }: Column, word: string): string {
  const isAmount =
    kind === 'integer' && name.endsWith('_cents') && /^-?[\d,.]*[1-9][\d,.]*$/.test(word);
  return isAmount ? word.replace(/[,.]/g, '').replace(/^(-?)0+/, '$1') : word;
}
