import { isFilled, type CsvRecord } from '../files/csv';
import { UNIT, type CsvColumnLearner } from './csv-column';

// The lines that people put at the edges of a table: units above it, and totals below it.

const TOTALS_LABEL =
  /^\s*((grand|overall|sub)[ -]?)?(total(s|e|es|t)?|totaal|sum(me|ma|a)?|somme|gesamt(summe)?|insgesamt|razem|итого|всего|合計|合计|总计|합계)(\s+(general|général|geral|\(.*\)|\d.*))?\s*:?\s*$/iu;
const NUMBER = /^[^\p{L}\d]*\d[^\p{L}]*(e[+-]?\d+)?$/iu;
const UNITS_LABEL = /^(units?|einheit(en)?|unités?):?$/i;
const BRACKETED = /^(\[.{0,12}\]|\(\D.{0,11}\))$/;
const DASH = /^[-–—]$/;

/** Whether a column that every row fills is blank in this line, as a key is in no real record. */
function hasGap(
  fields: readonly string[],
  columns: readonly CsvColumnLearner[],
  rows: number,
): boolean {
  return columns.some((column, at) => column.count === rows && !isFilled(fields[at] ?? ''));
}

/** Judges the first line below the header by the `rows` after it, which the columns have learnt. */
export function isUnitsRow(
  { fields }: CsvRecord,
  columns: readonly CsvColumnLearner[],
  rows: number,
): boolean {
  const cells = columns
    .map((column, at) => ({ column, at, text: fields[at]?.trim() ?? '' }))
    .filter(({ text, at }) => text !== '' && !(at === 0 && UNITS_LABEL.test(text)));
  const isUnit = (text: string): boolean => UNIT.test(text) || BRACKETED.test(text);
  const measured = cells.filter(({ column }) => column.count > 0 && column.isNumeric);
  if (measured.length === 0) return false;
  const fits = cells.every(({ column, text }) =>
    column.isNumeric ? !/\d/.test(text) || isUnit(text) : DASH.test(text) || BRACKETED.test(text),
  );
  if (!fits) return false;
  if (measured.some(({ text }) => isUnit(text))) return true;
  return measured.every(({ text }) => DASH.test(text)) && hasGap(fields, columns, rows);
}

/** Judges the last line by the `rows` above it. Only one whose numbers add up is surely no record. */
export function totalsVerdict(
  { fields }: CsvRecord,
  columns: readonly CsvColumnLearner[],
  rows: number,
): 'totals' | 'doubtful' | 'record' {
  const cells = columns
    .map((column, at) => ({ column, text: fields[at]?.trim() ?? '' }))
    .filter(({ text }) => text !== '' && !DASH.test(text));
  const numbers = cells.filter(({ text }) => NUMBER.test(text));
  const words = cells.filter((cell) => !numbers.includes(cell));
  // A record has an id of its own, where a line of totals has a label, a blank or a sum.
  const [lead] = cells;
  if (rows === 0 || !lead || numbers.length === 0) return 'record';
  const isLabelled = words.includes(lead) && TOTALS_LABEL.test(lead.text);
  const sums = numbers.filter(({ column, text }) => column.addsUpTo(text));
  const addsUp = sums.some(({ text }) => /[1-9]/.test(text));
  const isAllSums = addsUp && sums.length === numbers.length;
  const isGapped = hasGap(fields, columns, rows);

  if (isLabelled) {
    if (addsUp && (isGapped || (isAllSums && words.length === 1 && rows > 1))) return 'totals';
    return words.length === 1 || isGapped ? 'doubtful' : 'record';
  }
  const lacksFirst = columns[0]?.count === rows && !isFilled(fields[0] ?? '');
  if (lacksFirst && words.length === 0) return isAllSums && rows > 1 ? 'totals' : 'doubtful';
  // A label in a language that is not listed.
  const mayBeLabel = words.length === 1 && words.includes(lead) && isGapped;
  return mayBeLabel && isAllSums && rows > 1 ? 'doubtful' : 'record';
}

/** A label and numbers with blanks between them, above the last line. */
export function looksLikeSubtotal({ fields }: CsvRecord): boolean {
  const [label = ''] = fields;
  if (!TOTALS_LABEL.test(label)) return false;
  const rest = fields.slice(1).filter(isFilled);
  const isGapped = rest.length < fields.length - 1 || /sub/i.test(label);
  return isGapped && rest.length > 0 && rest.every((field) => NUMBER.test(field));
}
