import { groupBy } from '../collections';
import { visitScalars } from '../format/json';
import { keyColumns, type TableSpec } from '../format/manifest';
import { numbersIn } from '../grading/states-fact';
import { holdsAsWords } from '../records/mentions';
import { yieldTurn, type SqlConnection } from '../sql/connection';
import { quoteText } from '../sql/quote';
import { cellToJson, type Column } from '../tables/column';
import { textSql } from '../tables/column-sql';
import type { Table, TableStore } from '../tables/table-store';
import type { Access } from '../tables/warehouse';

/** A shorter value turns up in any text by chance, unless it is a short secret. */
export const MIN_SECRET_LENGTH = 8;
/** A code or an id, such as `FRAUD` or `K-17`, or a number of three digits that is no year. */
const SHORT_SECRET =
  /^[A-Z]{4,}$|^\p{L}+_\p{L}+$|^(?!\d+\p{L}+$)(?=.*\d)(?=.*[\p{L}#])\S{3,}$|^(?!(19|20)\d\d$)-?[0.]*[1-9][\d.]*\d\.?[1-9][0.]*$/u;

/** These scripts put no spaces between words, so each character counts as one. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const IS_UNSPACED = new RegExp(UNSPACED, 'u');
const LETTERS = String.raw`(?:(?!${UNSPACED})[\p{L}\p{N}])+`;
/** An underscore joins the parts of a code. Around a word, it is Markdown's emphasis. */
const WORD = new RegExp(`${LETTERS}(?:_+${LETTERS})*|${UNSPACED}`, 'gu');
/** Values whose words `OPENING` would not find as `WORD` does. */
const UNUSUAL = String.raw`${UNSPACED.replaceAll('sc=', '')}|(^|[^\pL\pN_])_|_($|[^\pL\pN_])`;
/** A value's first word, and its second if it has one. */
const OPENING = String.raw`[\pL\pN_]+(?:[^\pL\pN_]+[\pL\pN_]+)?`;
const GAP = String.raw`[^\pL\pN_]+`;
const TEXTS_PER_TURN = 2000;
const ROWS_GROUPED_AGAIN = 10_000;

export interface HiddenColumn {
  table: Table;
  snapshot: string;
  column: Column;
}

export interface HiddenValue extends HiddenColumn {
  text: string;
  rows: number;
}

/** In a wholly hidden table, keys and links only name other things, as any instruction must. */
export function secretColumns(spec: TableSpec, columns: readonly string[]): string[] {
  if (spec.hidden !== true) return spec.hidden || [];
  const naming = [...keyColumns(spec), ...Object.keys(spec.links ?? {})];
  return columns.filter((column) => !naming.includes(column));
}

export async function hiddenColumnsOf(tables: TableStore): Promise<HiddenColumn[]> {
  const found: HiddenColumn[] = [];
  for (const name of tables.names.filter((name) => tables.spec(name).hidden)) {
    for (const snapshot of tables.snapshotsOf(name)) {
      const table = await tables.get(name, snapshot);
      const secret = secretColumns(
        table.spec,
        table.columns.map((column) => column.name),
      );
      for (const column of table.columns)
        if (secret.includes(column.name)) found.push({ table, snapshot, column });
    }
  }
  return found;
}

export function isShortSecret(text: string): boolean {
  return text.length < MIN_SECRET_LENGTH && SHORT_SECRET.test(text);
}

/** Each amount in a text as a column may hold it: `$1,250.50` as 1250.5, 1250.50 and 125050. */
export function amountsIn(text: string): string[] {
  return numbersIn(text).flatMap((number) => {
    const [whole = '', fraction = ''] = number.split('.');
    const cents = fraction.padEnd(2, '0');
    return [number, `${whole}.${cents}`, ...(cents.length === 2 ? [whole + cents] : [])];
  });
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD) ?? [];
}

/** Whether a text holds a value of several words, whatever the case, punctuation and line breaks. */
export function holdsPhrase(text: string, value: string): boolean {
  const words = wordsOf(value);
  // An id such as `AB-12` is one word, and no part of `AB-12-3`.
  const isPhrase = /\s/.test(value) || words.some((word) => IS_UNSPACED.test(word));
  return (
    isPhrase && words.length > 0 && ` ${wordsOf(text).join(' ')} `.includes(` ${words.join(' ')} `)
  );
}

export function holdsValue(whole: string, value: string): boolean {
  if (/^-?[\d.]+$/.test(value) && amountsIn(whole).includes(value)) return true;
  // `HIGH` is a code only in capitals, and 125 is no part of 125.50.
  if (isShortSecret(value) && /^([A-Z]+|-?[\d.]+)$/.test(value))
    return /[A-Z]/.test(value) && holdsAsWords(whole, value);
  const text = whole.toLowerCase();
  // Around a word, an underscore is Markdown's emphasis.
  const spellings = [text, text.replace(/\b_+|_+\b/g, '')];
  return (
    spellings.some((one) => holdsAsWords(one, value.toLowerCase())) || holdsPhrase(text, value)
  );
}

/**
 * For each text, the hidden values whose words it holds, whatever the case, punctuation and line
 * breaks. It takes one pass over each hidden column, however many texts there are.
 */
export async function hiddenValuesIn(
  sql: SqlConnection,
  tables: TableStore,
  texts: readonly string[],
  minLength = MIN_SECRET_LENGTH,
): Promise<HiddenValue[][]> {
  const columns = texts.length > 0 ? await hiddenColumnsOf(tables) : [];
  if (columns.length === 0) return texts.map(() => []);

  const openings = new Set<string>();
  for (const [index, text] of texts.entries()) {
    if (index % TEXTS_PER_TURN === 0) await yieldTurn(sql);
    const words = wordsOf(text);
    words.forEach((word, at) => openings.add(word).add(openingAt(words, at, 2)));
  }
  const listed = quoteText([...openings].join('|'));
  const values: HiddenValue[][] = [];
  for (const column of columns)
    values.push(await valuesOf({ sql, warehouse: tables.warehouse }, column, listed, minLength));

  const byWords = groupBy(values.flat(), ({ text }) => wordsOf(text).join(' '));
  const lengths = new Map<string, Set<number>>();
  for (const phrase of byWords.keys()) {
    const [first = '', ...rest] = phrase.split(' ');
    lengths.set(first, (lengths.get(first) ?? new Set<number>()).add(rest.length + 1));
  }
  return texts.map((text) => {
    const words = byWords.size > 0 ? wordsOf(text) : [];
    const held = words.flatMap((word, at) =>
      [...(lengths.get(word) ?? [])].flatMap(
        (length) => byWords.get(openingAt(words, at, length)) ?? [],
      ),
    );
    return [...new Set(held)];
  });
}

function openingAt(words: readonly string[], at: number, length: number): string {
  return words.slice(at, at + length).join(' ');
}

/** A large column's are kept, since each batch of tasks would otherwise group all its rows again. */
async function distinctValues(
  { warehouse, sql }: Access,
  { table, column }: HiddenColumn,
): Promise<string> {
  const query = `SELECT held, total, regexp_matches(held, '${UNUSUAL}') AS is_unusual,
      regexp_replace(regexp_extract(lower(held), '${OPENING}'), '${GAP}', ' ') AS opening
    FROM (SELECT ${textSql(column)} AS held, count(*) AS total FROM ${table.sqlName} GROUP BY 1)
    WHERE length(held) >= 3`;
  if (table.rows <= ROWS_GROUPED_AGAIN) return `(${query})`;
  return warehouse.share(sql, query, async (lane, sqlName) => {
    await lane.query(`CREATE TABLE ${sqlName} AS ${query}`);
    return sqlName;
  });
}

/** DuckDB leaves out the values that cannot match. Nested ones are taken apart here. */
async function valuesOf(
  access: Access,
  hidden: HiddenColumn,
  openings: string,
  minLength: number,
): Promise<HiddenValue[]> {
  const { column } = hidden;
  const mayMatch =
    column.kind === 'json'
      ? 'true'
      : `opening IN (SELECT unnest(string_split(${openings}, '|'))) OR is_unusual`;
  const rows = await access.sql.query(
    `SELECT held, total FROM ${await distinctValues(access, hidden)} WHERE ${mayMatch} ORDER BY held`,
  );
  const counts = new Map<string, number>();
  for (const [cell = null, total] of rows) {
    visitScalars(cellToJson(column.kind, cell), (value) => {
      const text = String(value).trim();
      // A round number, or `true`, says too little even beside its row's id.
      const isWord = typeof value === 'string' && /\p{L}/u.test(text);
      if (text.length >= (isWord ? minLength : MIN_SECRET_LENGTH) || isShortSecret(text))
        counts.set(text, (counts.get(text) ?? 0) + Number(total));
    });
  }
  return [...counts].map(([text, count]) => ({ ...hidden, text, rows: count }));
}
