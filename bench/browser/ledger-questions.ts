import { quoteText } from '../../lib/core/sql/quote';
import { ROUNDS } from '../context';
import type { BenchRelease } from '../releases';
import { millisecondsOf } from '../results';
import { withNative } from '../terminal/native';

export const SORT_COLUMN = 'amount_cents';
/** A number, a date, and text with few and with many values. */
const SORTED = [SORT_COLUMN, 'posted_at', 'account', 'facility_id'];
const FILTERED = ['account', 'kind', 'facility_id', SORT_COLUMN];
const PAGE_ROWS = 50;

/** Something to ask of the ledger, with native DuckDB's answer and the time that it took. */
export interface Asked {
  column: string;
  value: string;
  /** The key of the first row of the answer. */
  first: string;
  count: number;
  milliseconds: number;
}

export interface LedgerQuestions {
  /** Each column upwards and then downwards. `value` is the key of the last row. */
  sorts: Asked[];
  filters: Asked[];
  /** From an entry to its facility, and that facility's own ledger entries. */
  links: Asked[];
}

/** Asks native DuckDB, over the Parquet file, for what the page must then show. */
export function askNative({ ledgerPath, counts }: BenchRelease): Promise<LedgerQuestions> {
  const ledger = `read_parquet(${quoteText(ledgerPath)}, file_row_number = true)`;
  const facilities = quoteText(ledgerPath.replace(/[^/\\]+$/, 'facilities.parquet'));
  return withNative(async (query) => {
    const cell = async (sql: string): Promise<string> => (await query(sql))[0]?.[0] ?? '';
    const page = (where: string, order: string): string =>
      `FROM ${ledger} WHERE ${where} ORDER BY ${order}, file_row_number LIMIT ${PAGE_ROWS}`;
    const valueAt = (column: string, row: number): Promise<string> =>
      cell(`SELECT ${column} FROM ${ledger} WHERE file_row_number = ${row}`);
    const time = (...statements: string[]): Promise<number> =>
      millisecondsOf(async () => {
        for (const statement of statements) await query(statement);
      });
    const questions: LedgerQuestions = { sorts: [], filters: [], links: [] };

    for (const column of SORTED) {
      for (const [direction, reverse] of [
        ['ASC', 'DESC'],
        ['DESC', 'ASC'],
      ] as const) {
        const sorted = page('true', `${column} ${direction}`);
        const backwards = `${column} ${reverse} NULLS FIRST, file_row_number DESC`;
        const [first, value] = [await cell(sorted), await cell(page('true', backwards))];
        const milliseconds = await time(sorted);
        questions.sorts.push({ column, value, first, count: counts.ledgerRows, milliseconds });
      }
    }
    for (const [index, column] of [...FILTERED, ...FILTERED].entries()) {
      const value = await valueAt(
        column,
        Math.floor((counts.ledgerRows * (index + 1)) / 9) + index,
      );
      const where = `${column} = ${quoteText(value)}`;
      const [rows, counted] = [
        page(where, 'file_row_number'),
        `SELECT count(*) FROM ${ledger} WHERE ${where}`,
      ];
      const [first, count] = [await cell(rows), Number(await cell(counted))];
      questions.filters.push({
        column,
        value,
        first,
        count,
        milliseconds: await time(rows, counted),
      });
    }
    for (let round = 1; round <= ROUNDS.quick; round += 1) {
      const value = await valueAt('facility_id', Math.floor((counts.ledgerRows * round) / 8));
      const where = `facility_id = ${quoteText(value)}`;
      const rows = page(where, 'file_row_number');
      const first = await cell(rows);
      const milliseconds = await time(`FROM ${facilities} WHERE ${where}`, rows);
      questions.links.push({ column: 'facility_id', value, first, count: 0, milliseconds });
    }
    return questions;
  });
}
