import { InputError } from '../errors';
import type { CsvRecord } from '../files/csv';

const MAX_TITLE_LINES = 10;
const NAME = /^\s*[\p{L}_]/u;
const DATUM = /^\s*(-?\d+[.,]\d+|\d{4}-\d\d-\d\d.*)\s*$/;

export interface CsvHeader {
  line: number;
  names: string[];
  /** A header written `a, b, c` shows that the space after a separator is no part of a value. */
  isPadded: boolean;
  /** Why it may not be the header at all. */
  doubt: string | undefined;
}

export function unnamed(index: number): string {
  return `column${index + 1}`;
}

export function readHeader(first: CsvRecord, later: readonly CsvRecord[]): CsvHeader {
  const { fields, line, fault } = first;
  if (fault !== undefined) throw new InputError(`in the header on line ${line}, ${fault}`);
  refuseTitle(first, later.slice(0, MAX_TITLE_LINES));
  const names = fields.map((field, index) => field.trim() || unnamed(index));
  const seen = new Set<string>();
  for (const name of names) {
    if (seen.has(name)) {
      throw new InputError(`the header on line ${line} names the column "${name}" twice`);
    }
    seen.add(name);
  }
  const isPadded = fields.length > 1 && fields.slice(1).every((field) => /^ \S/.test(field));
  return { line, names, isPadded, doubt: doubtAbout(fields, later[0]?.fields ?? []) };
}

/** A title would pass for a header of one column or, as a spreadsheet pads it, of blanks. */
function refuseTitle(first: CsvRecord, later: readonly CsvRecord[]): void {
  const filled = (fields: string[]): number => fields.filter((field) => field.trim()).length;
  const isAlone = first.fields.length === 1;
  if (!isAlone && filled(first.fields) * 2 >= first.fields.length) return;
  // A lone title tells nothing of the separator, so the lines below it may not have been split.
  const fieldsOf = ({ fields }: CsvRecord): string[] =>
    isAlone ? fields.flatMap((field) => field.split(/[;\t]/)) : fields;
  const width = isAlone ? fieldsOf(later.at(-1) ?? first).length : first.fields.length;
  const header = later.find((record) => filled(fieldsOf(record)) >= width);
  if (width < 2 || !header || !fieldsOf(header).every((field) => NAME.test(field))) return;
  if (
    isAlone &&
    !later.slice(later.indexOf(header)).every((row) => fieldsOf(row).length >= width)
  ) {
    return;
  }
  throw new InputError(
    `line ${first.line} looks like a title, and line ${header.line} like the header. ` +
      'Remove the lines above the header',
  );
}

function doubtAbout(fields: readonly string[], below: readonly string[]): string | undefined {
  const pattern = (text = ''): string => text.replace(/\d+/g, '0');
  const datum = fields.find(
    (field, index) =>
      /\d/.test(field) &&
      pattern(field) === pattern(below[index]) &&
      (DATUM.test(field) || index === 0),
  );
  return datum === undefined
    ? undefined
    : `it is read as the header, but "${datum}" looks like a value. Name the columns on the first line`;
}
