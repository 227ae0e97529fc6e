import Papa from 'papaparse';
import { InputError } from '../errors';
import { MAX_LINE_BYTES } from '../limits';
import type { SourceFile } from './source';
import { textChunks } from './text';

const HEAD_CHARACTERS = 64 * 1024;
/** Few enough records that they are gone before the garbage collector has to move them. */
const CHARACTERS_PER_BATCH = 64 * 1024;

export interface CsvRecord {
  line: number;
  fields: string[];
  /** Which fields are in quotes. Absent where none is. */
  quoted?: boolean[];
  problem?: string;
}

export interface CsvDialect {
  delimiter: string;
  /** A header written `a, b, c` shows that the space after a separator is no part of a value. */
  isPadded: boolean;
  /** The number of lines above the first record. */
  skip: number;
}

/** The start of a file's text, which shows how it is laid out. */
export async function csvHead(file: SourceFile): Promise<{ text: string; isWhole: boolean }> {
  let text = '';
  for await (const chunk of textChunks(file)) {
    if ((text += chunk).length >= HEAD_CHARACTERS) return { text, isWhole: false };
  }
  return { text, isWhole: true };
}

export async function* readCsvRecords(
  file: SourceFile,
  dialect: CsvDialect,
): AsyncGenerator<CsvRecord[]> {
  let splitter: CsvSplitter | undefined;
  let head = '';
  for await (const text of textChunks(file)) {
    if (splitter) {
      for (let at = 0; at < text.length; at += CHARACTERS_PER_BATCH)
        yield splitter.push(text.slice(at, at + CHARACTERS_PER_BATCH));
    } else if ((head += text).length >= HEAD_CHARACTERS) {
      splitter = new CsvSplitter(head, dialect);
      yield splitter.push('');
    }
  }
  yield (splitter ?? new CsvSplitter(head, dialect)).finish();
}

/** The first records of some text. Unless it `isWhole`, its last line may be cut and is left out. */
export function firstCsvRecords(
  { text, isWhole }: { text: string; isWhole: boolean },
  dialect: CsvDialect,
): CsvRecord[] {
  const splitter = new CsvSplitter(text, dialect);
  return isWhole ? splitter.finish() : splitter.push('');
}

export function isFilled(field: string): boolean {
  return field.trim() !== '';
}

function withoutQuoted(text: string): string {
  return text.replace(/"[^"]*"/g, '');
}

class CsvSplitter {
  private readonly newline: '\n' | '\r';
  private pending: string;
  private line = 1;
  /** The length of what was left over last time. */
  private leftOver = 0;

  constructor(
    head: string,
    private readonly dialect: CsvDialect,
  ) {
    this.pending = head;
    this.newline = /\r|\n/.test(head) && !withoutQuoted(head).includes('\n') ? '\r' : '\n';
    while (this.line <= dialect.skip) this.dropLine();
  }

  push(text: string): CsvRecord[] {
    this.pending += text;
    // A long record would otherwise be parsed again for every chunk of it.
    if (this.pending.length <= Math.min(this.leftOver * 2, MAX_LINE_BYTES)) return [];
    const records = this.take(false);
    if (this.pending.length > MAX_LINE_BYTES) {
      throw new InputError(
        `line ${this.line} is longer than the limit of ${MAX_LINE_BYTES / 1024 ** 2} MB, ` +
          'or opens a quote that is never closed',
      );
    }
    this.leftOver = this.pending.length;
    return records;
  }

  finish(): CsvRecord[] {
    return this.take(true);
  }

  /** The whole records so far. A broken quote costs its own line, and parsing resumes below it. */
  private take(isLast: boolean): CsvRecord[] {
    const records = this.takeUnquoted();
    while (this.takeUntilFault(records, isLast)) {
      const problem = 'a quoted field is not closed, or has a quote inside it that is not doubled';
      records.push({ line: this.line, fields: [], problem });
      this.dropLine();
    }
    return records;
  }

  /** Without quotes each line is one record, so the parser need not stop to say where it ends. */
  private takeUnquoted(): CsvRecord[] {
    const { pending, dialect, newline } = this;
    const end = pending.lastIndexOf(newline, pending.length - 2);
    if (end <= 0 || pending.includes('"')) return [];
    const { delimiter } = dialect;
    const records: CsvRecord[] = [];
    for (const fields of Papa.parse<string[]>(pending.slice(0, end), { delimiter, newline }).data) {
      const record = recordOf(this.line, withoutReturn(fields, ''), '', dialect);
      if (record.fields.some(isFilled)) records.push(record);
      this.line += 1;
    }
    this.pending = pending.slice(end + 1);
    return records;
  }

  private dropLine(): void {
    const end = this.pending.indexOf(this.newline);
    this.pending = end < 0 ? '' : this.pending.slice(end + 1);
    this.line += 1;
  }

  private takeUntilFault(records: CsvRecord[], isLast: boolean): boolean {
    const { pending, dialect, newline } = this;
    let taken = 0;
    let isFaulty = false;
    Papa.parse<string[]>(pending, {
      delimiter: dialect.delimiter,
      newline,
      step: ({ data: fields, errors, meta }, parser) => {
        const mayGoOn = !isLast && meta.cursor >= pending.length;
        if (mayGoOn || errors.length > 0) {
          isFaulty = !mayGoOn;
          parser.abort();
          return;
        }
        const raw = pending.slice(taken, meta.cursor);
        const record = recordOf(this.line, withoutReturn(fields, raw), raw, dialect);
        // With one column, `""` is the only way to write a row whose value is empty.
        if (record.fields.some(isFilled) || (fields.length === 1 && record.quoted)) {
          records.push(record);
        }
        this.line += raw.split(newline).length - 1;
        taken = meta.cursor;
      },
    });
    this.pending = pending.slice(taken);
    return isFaulty;
  }
}

/** Lines are split at LF, since one file may mix line ends. A CR within quotes is a value's own. */
function withoutReturn(fields: string[], raw: string): string[] {
  const last = fields.at(-1) ?? '';
  const isLineEnd = last.endsWith('\r') && !/\r"\r?\n?$/.test(raw.slice(-4));
  return isLineEnd ? fields.with(-1, last.slice(0, -1)) : fields;
}

function recordOf(line: number, split: string[], raw: string, dialect: CsvDialect): CsvRecord {
  let { delimiter } = dialect;
  let fields = split;
  if (dialect.isPadded && split.some((field) => field.startsWith(' "'))) {
    // A quote opens a field only straight after the separator.
    delimiter += ' ';
    fields = Papa.parse<string[]>(raw.replace(/\r?\n?$/, ''), { delimiter }).data[0] ?? split;
  } else if (dialect.isPadded) {
    fields = split.map((field, at) => (at > 0 && field.startsWith(' ') ? field.slice(1) : field));
    if (raw.includes('"')) return { line, fields, quoted: quotedFields(split, raw, delimiter) };
  }
  if (!raw.includes('"')) return { line, fields };
  return { line, fields, quoted: quotedFields(fields, raw, delimiter) };
}

/** The parser does not say, so each field is found again in the record's text. */
function quotedFields(fields: readonly string[], raw: string, delimiter: string): boolean[] {
  let start = 0;
  return fields.map((field) => {
    const isQuoted = raw[start] === '"';
    const doubled = isQuoted && field.includes('"') ? field.split('"').length - 1 : 0;
    const end = start + field.length + doubled + (isQuoted ? 2 : 0);
    start = raw.indexOf(delimiter, end) + delimiter.length;
    return isQuoted;
  });
}
