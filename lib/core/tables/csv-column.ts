import { hasDateName } from '../engine/types/column-type';
import type { Column } from './column';

const INTEGER = /^(0|-?[1-9]\d{0,18})$/;
const FRACTION = /^-?(0|[1-9]\d{0,14})(\.\d{1,18})?$/;
const FORMATTED_NUMBER =
  /^\s*[-+\u2212(]?(\p{Sc} ?-?)? ?\d[\d.,'\u00a0\u202f ]*\)?-? ?[%\p{Sc}]?\s*$/u;
const ROUNDED_BY_SPREADSHEET = /^\d(\.\d+)?E\+\d\d$/;
/** What programs and spreadsheets write where there is no number. */
const NO_NUMBER = /^(n\/?a|nan|null|none|-?inf(inity)?|#n\/a|#[a-z/0]+[!?]|\\n|-)$/i;
/** Digits alone, as in 007, +6421 or 021 555, are a code that is rightly text. */
const CODE = /^\+?\d[\d ]*\d$/;
const UNIT = /^\P{Nd}{1,12}[23]?[)\]]?$/u;
/** With this many numbers for each word, the words are the exception. */
const NUMBERS_PER_WORD = 3;
const WORDS_THAT_SHOW_TEXT = 100;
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
  /** How many values are numbers to a person, and how many are anything else. */
  private numbers = 0;
  private words = 0;
  private hasCode = false;
  /** The first value that is neither a plain number nor a code. */
  private odd: string | undefined;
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
    if (this.words < WORDS_THAT_SHOW_TEXT || this.words < this.numbers) this.tally(value);
  }

  settle(id: string): Column {
    return { name: this.name, id, ...this.type(), warning: this.doubt() };
  }

  private tally(value: string): void {
    if (FORMATTED_NUMBER.test(value) && !DATE_WITH_DOTS.test(value)) this.numbers += 1;
    else if (!NO_NUMBER.test(value)) this.words += 1;
    if (FRACTION.test(value)) return;
    if (CODE.test(value)) this.hasCode = true;
    else this.odd ??= value;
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
    return this.doubtAboutNumbers();
  }

  private doubtAboutNumbers(): string | undefined {
    const { first, odd, numbers, words } = this;
    if (odd === undefined || numbers === 0 || (words > 0 && this.hasCode)) return undefined;
    const because = `It is read as text, because "${odd}" is not a plain number.`;
    if (words === 1 && odd === first && UNIT.test(odd) && !NO_NUMBER.test(odd)) {
      return `${because} If the line below the header holds units, remove it.`;
    }
    if (words * NUMBERS_PER_WORD > numbers) return undefined;
    return `${because} Write numbers as 1234.50, and leave a missing one empty.`;
  }
}

function isInt64(value: string): boolean {
  if (!INTEGER.test(value)) return false;
  return value.length < 19 || BigInt.asIntN(64, BigInt(value)) === BigInt(value);
}
