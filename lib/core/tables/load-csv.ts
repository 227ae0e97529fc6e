import type { Problem } from '../errors';
import { readCsvRecords, type CsvRecord } from '../files/csv';
import { lineProblem } from '../files/entries';
import type { SourceFile } from '../files/source';
import type { Cell } from '../sql/connection';
import { counted } from '../words';
import { columnId } from './column';
import { CsvColumn } from './csv-column';
import { readHeader, unnamed, type CsvHeader } from './csv-header';
import { loadTextRows, type PartLoader } from './part';

const TOTALS_LABEL = /^\s*((grand |sub-?)?totals?|sum|summe|gesamt|totale?s?)\s*:?\s*$/i;

interface CsvRows {
  header: CsvHeader;
  rows: CsvRecord[];
}

export function isCsvFile(path: string): boolean {
  return /\.(csv|tsv)(\.gz)?$/i.test(path);
}

/** Reads the file twice, so that a column's type rests on every row without holding them all. */
export const loadCsvPart: PartLoader = async (sql, sqlName, file, report) => {
  let learners: CsvColumn[] | undefined;
  let last: CsvRecord[] = [];
  for await (const { header, rows } of readCsvRows(file, report)) {
    learners ??= header.names.map((name) => new CsvColumn(name));
    for (const { fields } of rows) {
      for (const [index, field] of fields.entries()) if (field !== '') learners[index]?.add(field);
    }
    last = [...last, ...rows.slice(-2)].slice(-2);
  }
  const [before, final] = last;
  if (before && final && looksLikeTotals(final.fields, before.fields)) {
    const message = 'it is read as a row, but looks like a line of totals. Remove it if it is one';
    report({ code: 'file.note', file: file.path, line: final.line, message });
  }
  const columns = (learners ?? []).map((learner, index) => learner.settle(columnId(index)));
  // A separator at the end of every line makes a column with no name and no value.
  while (columns.at(-1)?.kind === 'empty' && columns.at(-1)?.name === unnamed(columns.length - 1)) {
    columns.pop();
  }
  return loadTextRows(sql, sqlName, columns, cellBatches(file, columns.length));
};

/** As a manifest counts them: every record below the header, whether it can be read or not. */
export async function countCsvRows(file: SourceFile): Promise<number> {
  let count = 0;
  for await (const records of readCsvRecords(file)) count += records.length;
  return Math.max(0, count - 1);
}

/** The line on which each of the table's rows begins. */
export async function csvRowLines(file: SourceFile): Promise<number[]> {
  const lines: number[] = [];
  for await (const { rows } of readCsvRows(file)) for (const { line } of rows) lines.push(line);
  return lines;
}

async function* cellBatches(file: SourceFile, width: number): AsyncGenerator<Cell[][]> {
  for await (const { rows } of readCsvRows(file)) {
    yield rows.map(({ fields }) =>
      fields.slice(0, width).map((field) => (field === '' ? null : field)),
    );
  }
}

/** The records that fit the header. The others go to `report`. */
export async function* readCsvRows(
  file: SourceFile,
  report: (problem: Problem) => void = () => undefined,
): AsyncGenerator<CsvRows> {
  let header: CsvHeader | undefined;
  for await (const records of readCsvRecords(file)) {
    const first = header ? undefined : records.shift();
    if (first) {
      header = readHeader(first, records);
      const { line, doubt: message } = header;
      if (message !== undefined) report({ code: 'file.note', file: file.path, line, message });
    }
    if (!header) continue;

    const rows: CsvRecord[] = [];
    for (const record of records) {
      const fault = faultOf(record, header);
      if (fault !== undefined) report(lineProblem({ file: file.path, line: record.line }, fault));
      else rows.push(header.isPadded ? unpadded(record) : record);
    }
    yield { header, rows };
  }
}

function faultOf({ fields, fault }: CsvRecord, { names }: CsvHeader): string | undefined {
  if (fault !== undefined) return fault;
  if (fields.length < names.length || fields.slice(names.length).some((field) => field !== '')) {
    return `it has ${counted(fields.length, 'field')}, but the header has ${names.length}`;
  }
  const repeatsHeader = names.length > 1 && names.every((name, at) => name === fields[at]?.trim());
  return repeatsHeader ? 'it repeats the header' : undefined;
}

function unpadded({ line, fields }: CsvRecord): CsvRecord {
  return { line, fields: fields.map((field, at) => (at === 0 ? field : field.replace(/^ /, ''))) };
}

/** Only numbers and at most a label, where the row before it had an id or a name. */
function looksLikeTotals(final: readonly string[], before: readonly string[]): boolean {
  const words = final.filter((field) => /\p{L}/u.test(field));
  if (!final.some((field) => /\d/.test(field))) return false;
  if (words.length === 0) return final[0] === '' && before[0] !== '' && final.length > 1;
  const [label = ''] = words;
  return words.length === 1 && TOTALS_LABEL.test(label) && !before.includes(label);
}
