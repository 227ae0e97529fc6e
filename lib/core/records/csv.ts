import Papa from 'papaparse';
import type { Inspection } from '../release/context';
import type { Cell } from '../sql/connection';
import { readPage } from './read-page';
import { countMatches, tableShape, type TableView } from './table-view';

const ROWS_PER_QUERY = 50_000;
/** A spreadsheet runs what starts like this, unless it is simply a number. */
const FORMULA = /^(?![+-]?\d+(\.\d+)?(e[+-]?\d+)?$)[=+\-@\t\r]/i;

/** Rows as CSV or, for the clipboard, TSV. Null is an empty field, and the empty string is `""`. */
export function delimitedText(rows: readonly Cell[][], delimiter: ',' | '\t'): string {
  return Papa.unparse([...rows], {
    delimiter,
    newline: delimiter === ',' ? '\r\n' : '\n',
    escapeFormulae: FORMULA,
    quotes: (value: unknown) => value === '',
  });
}

/** A view's rows, all of them, in parts to be joined. The mark tells Excel that it is UTF-8. */
export async function viewAsCsv(
  inspection: Inspection,
  { hidden, ...view }: TableView & { hidden: string[] },
): Promise<string[]> {
  const { columns } = await tableShape(inspection, view);
  const shown = (cells: Cell[]): Cell[] =>
    cells.filter((_, index) => !hidden.includes(columns[index]?.name ?? ''));
  const parts = [`\uFEFF${delimitedText([shown(columns.map(({ name }) => name))], ',')}\r\n`];
  const total = await countMatches(inspection, view);
  for (let offset = 0; offset < total; offset += ROWS_PER_QUERY) {
    inspection.progress?.('Writing CSV', offset / total);
    const rows = await readPage(inspection, { ...view, offset, limit: ROWS_PER_QUERY });
    parts.push(`${delimitedText(rows.map(shown), ',')}\r\n`);
  }
  return parts;
}
