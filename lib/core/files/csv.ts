import Papa from 'papaparse';
import { InputError } from '../errors';
import { MAX_LINE_BYTES } from '../limits';
import type { SourceFile } from './source';
import { textChunks } from './text';

const DELIMITERS = [',', ';', '\t', '|'];
const HEAD_CHARACTERS = 64 * 1024;
const EXCEL_SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*(\r\n?|\n)/i;

export interface CsvRecord {
  line: number;
  fields: string[];
  fault?: string;
}

/** A file's records, the header too and blank ones not, a batch at a time. */
export async function* readCsvRecords(file: SourceFile): AsyncGenerator<CsvRecord[]> {
  let splitter: CsvSplitter | undefined;
  let head = '';
  for await (const text of textChunks(file)) {
    if (splitter) {
      yield splitter.push(text);
    } else if ((head += text).length >= HEAD_CHARACTERS) {
      splitter = new CsvSplitter(head);
      yield splitter.push('');
    }
  }
  yield (splitter ?? new CsvSplitter(head)).finish();
}

/** What another program must be told to read it: the separator, and the lines above the header. */
export async function csvDialect(file: SourceFile): Promise<{ delimiter: string; skip: number }> {
  let head = '';
  for await (const text of textChunks(file)) {
    if ((head += text).length >= HEAD_CHARACTERS) break;
  }
  return {
    delimiter: new CsvSplitter(head).delimiter,
    skip: EXCEL_SEPARATOR_LINE.test(head) ? 1 : 0,
  };
}

class CsvSplitter {
  readonly delimiter: string;
  private readonly newline: '\n' | '\r';
  private pending: string;
  private line: number;
  /** The length of what was left over last time. */
  private leftOver = 0;

  constructor(head: string) {
    const stated = EXCEL_SEPARATOR_LINE.exec(head);
    this.pending = head.slice(stated?.[0].length ?? 0);
    this.line = stated ? 2 : 1;
    this.delimiter = stated?.[1] ?? delimiterOf(this.pending);
    this.newline = /\r|\n/.test(head) && !withoutQuoted(head).includes('\n') ? '\r' : '\n';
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
    const records: CsvRecord[] = [];
    while (this.takeUntilFault(records, isLast)) {
      const fault = 'a quoted field is not closed, or has a quote inside it that is not doubled';
      records.push({ line: this.line, fields: [], fault });
      const end = this.pending.indexOf(this.newline);
      this.pending = end < 0 ? '' : this.pending.slice(end + 1);
      this.line += 1;
    }
    return records;
  }

  private takeUntilFault(records: CsvRecord[], isLast: boolean): boolean {
    const { pending, delimiter, newline } = this;
    let taken = 0;
    let isFaulty = false;
    Papa.parse<string[]>(pending, {
      delimiter,
      newline,
      step: ({ data: fields, errors, meta }, parser) => {
        const mayGoOn = !isLast && meta.cursor >= pending.length;
        if (mayGoOn || errors.length > 0) {
          isFaulty = !mayGoOn;
          parser.abort();
          return;
        }
        const raw = pending.slice(taken, meta.cursor);
        if (fields.some((field) => field.trim() !== '')) {
          records.push({ line: this.line, fields: withoutReturn(fields, raw) });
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
  const isOwn = /\r"\r?\n?$/.test(raw.slice(-4));
  return last.endsWith('\r') && !isOwn ? fields.with(-1, last.slice(0, -1)) : fields;
}

function withoutQuoted(text: string): string {
  return text.replace(/"[^"]*"/g, '');
}

/** Decided by the header alone, where decimal commas and prose cannot mislead. */
function delimiterOf(head: string): string {
  const header = /^.*\S.*$/m.exec(withoutQuoted(head))?.[0] ?? '';
  const count = (delimiter: string): number => header.split(delimiter).length;
  return DELIMITERS.reduce((best, next) => (count(next) > count(best) ? next : best));
}
