import Papa from 'papaparse';
import { batches } from '../collections';
import { InputError } from '../errors';
import { lineProblem } from '../files/entries';
import type { SourceFile } from '../files/source';
import { readText } from '../files/text';
import type { Cell } from '../sql/connection';
import { columnId, type ColumnKind } from './column';
import { INSERT_BATCH_ROWS, loadTextRows, type PartLoader } from './part';

const DELIMITERS = [',', ';', '\t', '|'];
const MAX_TITLE_LINES = 10;
const EXCEL_SEPARATOR_LINE = /^"?sep=(.)"?\r?\n/i;
const INTEGER = /^(0|-?[1-9]\d{0,18})$/;
const FRACTION = /^-?(0|[1-9]\d{0,14})(\.\d{1,18})?$/;

export function isCsvFile(path: string): boolean {
  return /\.(csv|tsv)(\.gz)?$/i.test(path);
}

interface CsvLine {
  line: number;
  fields: string[];
  fault: string | undefined;
}

export const loadCsvPart: PartLoader = async (sql, sqlName, file, report) => {
  const [header, ...lines] = splitLines(await readText(file));
  if (header) refuseTitle(header, lines);
  const names = header ? columnNames(header) : [];
  const rows: Cell[][] = [];
  for (const { line, fields, fault } of lines) {
    const fits = fields.length === names.length;
    if (fits && fault === undefined) {
      rows.push(fields.map((field) => (field === '' ? null : field)));
    } else {
      const cause = fault ?? `it has ${fields.length} fields, but the header has ${names.length}`;
      report(lineProblem({ file: file.path, line }, cause));
    }
  }
  const columns = names.map((name, index) => ({
    name,
    id: columnId(index),
    ...typeFor(rows.flatMap((row) => row[index] ?? [])),
  }));
  return loadTextRows(sql, sqlName, columns, batches(rows, INSERT_BATCH_ROWS));
};

export async function countCsvRows(file: SourceFile): Promise<number> {
  return Math.max(0, splitLines(await readText(file)).length - 1);
}

/** The line on which each of the table's rows begins. */
export async function csvRowLines(file: SourceFile): Promise<number[]> {
  const [header, ...lines] = splitLines(await readText(file));
  return lines
    .filter(({ fields, fault }) => fields.length === header?.fields.length && fault === undefined)
    .map(({ line }) => line);
}

function splitLines(whole: string): CsvLine[] {
  const stated = EXCEL_SEPARATOR_LINE.exec(whole);
  // papaparse assumes one kind of line end for the whole file.
  const text = whole.slice(stated?.[0].length ?? 0).replace(/"[^"]*"|\r\n?/g, unifyLineEnd);
  const lines: CsvLine[] = [];
  let line = stated ? 2 : 1;
  let cursor = 0;
  Papa.parse<string[]>(text, {
    delimiter: stated?.[1] ?? delimiterOf(text),
    newline: '\n',
    step: ({ data: fields, errors, meta }) => {
      if (fields.some((field) => field.trim() !== '')) {
        lines.push({ line, fields, fault: errors[0]?.message });
      }
      line += text.slice(cursor, meta.cursor).split('\n').length - 1;
      cursor = meta.cursor;
    },
  });
  return withoutPadding(lines);
}

/** A header written `a, b, c` shows that the space after a separator is no part of a value. */
function withoutPadding(lines: CsvLine[]): CsvLine[] {
  const later = lines[0]?.fields.slice(1) ?? [];
  if (later.length === 0 || !later.every((field) => /^ \S/.test(field))) return lines;
  return lines.map((line) => ({
    ...line,
    fields: line.fields.map((field, index) => (index === 0 ? field : field.replace(/^ /, ''))),
  }));
}

/** A spreadsheet pads a title to the table's width, and it would pass for a header of blanks. */
function refuseTitle(first: CsvLine, lines: readonly CsvLine[]): void {
  const filled = ({ fields }: CsvLine): number => fields.filter((field) => field.trim()).length;
  if (filled(first) * 2 >= first.fields.length) return;
  const full = lines.slice(0, MAX_TITLE_LINES).find((line) => filled(line) >= first.fields.length);
  if (!full?.fields.every((field) => /^\s*[\p{L}_]/u.test(field))) return;
  throw new InputError(
    `line ${first.line} looks like a title, and line ${full.line} like the header. ` +
      'Remove the lines above the header',
  );
}

function unifyLineEnd(match: string): string {
  return match.startsWith('"') ? match : '\n';
}

/** Decided by the header alone, where decimal commas and prose cannot mislead. */
function delimiterOf(text: string): string {
  const header = (/^.*\S.*$/m.exec(text)?.[0] ?? '').replace(/"[^"]*"/g, '');
  const count = (delimiter: string): number => header.split(delimiter).length;
  return DELIMITERS.reduce((best, next) => (count(next) > count(best) ? next : best));
}

function columnNames({ fields, line }: CsvLine): string[] {
  const names = fields.map((field, index) => field.trim() || `column${index + 1}`);
  const repeated = names.find((name, index) => names.indexOf(name) !== index);
  if (repeated !== undefined) {
    throw new InputError(`the header on line ${line} names the column "${repeated}" twice`);
  }
  return names;
}

/** A column gets a type only where no value would lose a digit: `007` keeps it text. */
function typeFor(values: string[]): { kind: ColumnKind; type: string } {
  if (values.length === 0) return { kind: 'empty', type: 'VARCHAR' };
  if (values.every((value) => /^(true|false)$/i.test(value))) {
    return { kind: 'boolean', type: 'BOOLEAN' };
  }
  if (values.every(isInt64)) return { kind: 'integer', type: 'BIGINT' };
  if (!values.every((value) => FRACTION.test(value))) return { kind: 'text', type: 'VARCHAR' };

  const scales = new Set(values.map((value) => value.split('.')[1]?.length ?? 0));
  const [scale = 0] = scales;
  // One decimal place throughout is how pandas writes integers once a null has made them floats.
  return scales.size === 1 && scale > 1
    ? { kind: 'decimal', type: `DECIMAL(38,${scale})` }
    : { kind: 'float', type: 'DOUBLE' };
}

function isInt64(value: string): boolean {
  return INTEGER.test(value) && BigInt.asIntN(64, BigInt(value)) === BigInt(value);
}
