import Papa from 'papaparse';
import { utf8 } from '../bytes';
import { InputError, type Problem } from '../errors';
import { isFilled } from '../files/csv';
import { readEntries } from '../files/entries';
import type { OutgoingFile, SourceFile } from '../files/source';
import type { TableSpec } from '../format/manifest';
import type { Cell } from '../sql/connection';
import { declaredSpellings } from '../tables/column-names';
import { surveyCsv } from '../tables/csv-survey';
import { readCsvCells } from '../tables/load-csv';
import type { TablePart } from './table-part';

const STRUCTURE = /"[^"\\]*(?:\\.[^"\\]*)*"|[{}[\],]/g;
const LINE_BREAK = /[\r\n]+[ \t]*/g;
/** Quoted even where this file's delimiter is another, since readers guess it. */
const ANY_DELIMITER = /[,;|\t]/;

/** Nobody can say which column each value of a broken line belongs to. */
function refuse({ code, line, message }: Problem): void {
  if (code === 'file.note') return;
  throw new InputError(line === undefined ? message : `line ${line}: ${message}`);
}

/** `readEntries` hands whatever its listener throws back to it, so the first problem is kept aside. */
async function* soundEntries(file: SourceFile): ReturnType<typeof readEntries> {
  const problems: Problem[] = [];
  for await (const entries of readEntries(file, (problem) => problems.push(problem))) {
    if (problems[0]) break;
    yield entries;
  }
  if (problems[0]) refuse(problems[0]);
}

export async function jsonPart(file: SourceFile): Promise<TablePart> {
  const columns = new Set<string>();
  let rows = 0;
  for await (const entries of soundEntries(file)) {
    for (const { value } of entries) for (const name of Object.keys(value)) columns.add(name);
    rows += entries.length;
  }
  const without = (hidden: ReadonlySet<string>): OutgoingFile => ({
    // Whatever stood around an array of rows is left out with its brackets.
    path: file.path.replace(/\.gz$/i, '').replace(/\.json$/i, '.jsonl'),
    size: file.size,
    async *chunks() {
      for await (const entries of soundEntries(file))
        yield utf8(entries.map(({ text }) => `${withoutMembers(text, hidden)}\n`).join(''));
    },
    rows: () => Promise.resolve(rows),
  });
  return { columns: [...columns], isEmpty: rows === 0, without };
}

/** Cuts members out of an object's text, so that `1.50` and long integers stay as they were written. */
function withoutMembers(object: string, hidden: ReadonlySet<string>): string {
  if (hidden.size === 0) return object.replace(LINE_BREAK, '');
  const kept: string[] = [];
  let depth = 0;
  let start = 1;
  let name: string | undefined;
  for (const { 0: token, index } of object.matchAll(STRUCTURE)) {
    if (depth === 1 && (token === ',' || token === '}')) {
      if (name !== undefined && !hidden.has(name)) kept.push(object.slice(start, index));
      start = index + 1;
      name = undefined;
    }
    if (token === '{' || token === '[') depth += 1;
    else if (token === '}' || token === ']') depth -= 1;
    else if (token !== ',') name ??= JSON.parse(token) as string;
  }
  return `{${kept.join(',').trim()}}`.replace(LINE_BREAK, '');
}

export async function csvPart(file: SourceFile, spec: TableSpec): Promise<TablePart> {
  const survey = await surveyCsv(file);
  survey.problems.forEach(refuse);
  const columns = declaredSpellings(
    survey.columns.map(({ name }) => name),
    spec,
  );
  return {
    columns,
    isEmpty: survey.rows === 0,
    without: (hidden) => csvWithout(file, columns, hidden),
  };
}

/** The values as they were read. Titles, units and totals stay behind: they may tell what is hidden. */
function csvWithout(
  file: SourceFile,
  columns: readonly string[],
  hidden: ReadonlySet<string>,
): OutgoingFile {
  const path = file.path.replace(/\.gz$/i, '');
  const options = {
    delimiter: /\.tsv$/i.test(path) ? '\t' : ',',
    newline: '\n',
    quotes: (value: unknown) => value === '' || ANY_DELIMITER.test(String(value)),
  };
  const isKept = columns.map((name) => !hidden.has(name));
  const visible = (cells: readonly Cell[]): Cell[] => cells.filter((_, at) => isKept[at]);
  let count = 0;
  return {
    path,
    size: file.size,
    async *chunks() {
      count = 0;
      if (columns.length > 0) yield utf8(`${Papa.unparse([visible(columns)], options)}\n`);
      for await (const rows of readCsvCells(file)) {
        // A line of blanks is read as no row. With one column, `""` keeps it.
        const kept = rows
          .map(visible)
          .map((row) => (row.length === 1 ? [row[0] ?? ''] : row))
          .filter((row) => row.length === 1 || row.some((cell) => isFilled(cell ?? '')));
        count += kept.length;
        if (kept.length > 0) yield utf8(`${Papa.unparse(kept, options)}\n`);
      }
    },
    rows: () => Promise.resolve(count),
  };
}
