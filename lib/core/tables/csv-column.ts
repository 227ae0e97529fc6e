import { hasDateName } from '../engine/types/column-type';
import type { Column } from './column';

const INTEGER = /^(0|-?[1-9]\d{0,18})$/;
const FRACTION = /^-?(0|[1-9]\d{0,14})(\.\d{1,18})?$/;
const FORMATTED_NUMBER = /^\s*[-+\u2212(]?\p{Sc}? ?\d[\d.,'\u00a0\u202f ]*\)?-? ?[%\p{Sc}]?\s*$/u;
const ROUNDED_BY_SPREADSHEET = /^\d(\.\d+)?E\+\d\d$/;
const MISSING_VALUE = /^(n\/?a|nan|null|none|#n\/a|\\n|-)$/i;
const DATE_WITH_DOTS = /^\d{1,4}\.\d{1,2}\.\d{1,4}/;
/** Spreadsheets count days from 1899-12-30. These are the years 1954 to 2119. */
const SERIAL_DAYS = { first: 20_000, last: 80_000, ofUnixEpoch: 25_569 };
const DAY_MS = 86_400_000;

/** Learns a CSV column's type from its values. It gets one only where no value would lose a digit. */
export class CsvColumn {
  private first: string | undefined;
  private isBoolean = true;
  private isInteger = true;
  private isFraction = true;
  private isSerialDate: boolean;
  private readonly scales = new Set<number>();
  /** While all are numbers to a person: whether any is plain, and the first that is not. */
  private readsAsNumbers = true;
  private hasNumber = false;
  private oddNumber: string | undefined;
  private rounded: string | undefined;

  constructor(readonly name: string) {
    this.isSerialDate = hasDateName(name.toLowerCase().replaceAll(' ', '_'));
  }

  add(value: string): void {
    this.first ??= value;
    this.isBoolean &&= /^(true|false)$/i.test(value);
    this.isInteger &&= isInt64(value);
    this.isFraction &&= FRACTION.test(value);
    if (this.isFraction) this.scales.add(value.split('.')[1]?.length ?? 0);
    this.isSerialDate &&= Number(value) >= SERIAL_DAYS.first && Number(value) <= SERIAL_DAYS.last;
    if (!this.isFraction && ROUNDED_BY_SPREADSHEET.test(value)) this.rounded ??= value;
    if (this.readsAsNumbers) this.addNumber(value);
  }

  settle(id: string): Column {
    return { name: this.name, id, ...this.type(), warning: this.doubt() };
  }

  private addNumber(value: string): void {
    const isNumber = FORMATTED_NUMBER.test(value) && !DATE_WITH_DOTS.test(value);
    this.readsAsNumbers = isNumber || MISSING_VALUE.test(value);
    this.hasNumber ||= isNumber;
    // Digits alone, as in 007, +6421 or 021 555, are a code that is rightly text.
    if (!FRACTION.test(value) && !/^\+?\d[\d ]*\d$/.test(value)) this.oddNumber ??= value;
  }

  private type(): Pick<Column, 'kind' | 'type'> {
    if (this.first === undefined) return { kind: 'empty', type: 'VARCHAR' };
    if (this.isBoolean) return { kind: 'boolean', type: 'BOOLEAN' };
    if (this.isInteger) return { kind: 'integer', type: 'BIGINT' };
    if (!this.isFraction) return { kind: 'text', type: 'VARCHAR' };
    const [scale = 0] = this.scales;
    // One decimal place throughout is how pandas writes integers once a null has made them floats.
    return this.scales.size === 1 && scale > 1
      ? { kind: 'decimal', type: `DECIMAL(38,${scale})` }
      : { kind: 'float', type: 'DOUBLE' };
  }

  private doubt(): string | undefined {
    if (this.first === undefined) return undefined;
    if (this.isSerialDate) {
      const days = Math.floor(Number(this.first)) - SERIAL_DAYS.ofUnixEpoch;
      const day = new Date(days * DAY_MS).toISOString().slice(0, 10);
      return `It is read as numbers, but they look like a spreadsheet's dates (${this.first} would be ${day}). Format the column as dates, and save it again.`;
    }
    if (this.rounded !== undefined) {
      return `It is read as text. ${this.rounded} looks like a long number that a spreadsheet has rounded.`;
    }
    if (this.readsAsNumbers && this.hasNumber && this.oddNumber !== undefined) {
      return `It is read as text, because "${this.oddNumber}" is not a plain number. Write numbers as 1234.50, and leave a missing one empty.`;
    }
    return undefined;
  }
}

function isInt64(value: string): boolean {
  if (!INTEGER.test(value)) return false;
  return value.length < 19 || BigInt.asIntN(64, BigInt(value)) === BigInt(value);
}
