import { decimalText, parseDecimal } from '../format/decimals';
import type { Column } from './column';

export type DecimalMark = '.' | ',';

const PLAIN = /^-?(0|[1-9]\d*)(\.\d+)?$/;
const NEGATIVE = /^(?:[-\u2212](.+)|\((.+)\)|(.+)-)$/;
const SPELLINGS: Record<DecimalMark, RegExp> = {
  '.': spelling('\\.', ','),
  ',': spelling(',', '\\.'),
};
/** A double holds any number of this many digits. */
const DOUBLE_DIGITS = 15;
const DECIMAL_DIGITS = 38;

function spelling(mark: string, thousands: string): RegExp {
  const marks = `[${thousands}'\u2019 \u00a0\u202f\u2009]`;
  const grouped = String.raw`[1-9]\d{0,2}(${marks})\d{3}(?:\2\d{3})*`;
  const indian = String.raw`[1-9]\d?(?:${thousands}\d\d)+${thousands}\d{3}`;
  const whole = String.raw`0|[1-9]\d*|${grouped}|${indian}|(?=${mark})`;
  return new RegExp(String.raw`^(${whole})(?:${mark}(\d+))?([eE][+-]?\d{1,3})?$`);
}

/** `1.234,50`, `(5.00)` or `1.25E+01` as a plain number, digit for digit. `007` is no number. */
export function plainNumber(text: string, mark: DecimalMark): string | undefined {
  if (mark === '.' && PLAIN.test(text)) return text;
  const trimmed = text.trim();
  const negative = NEGATIVE.exec(trimmed);
  const unsigned = negative ? (negative[1] ?? negative[2] ?? negative[3] ?? '') : trimmed;
  const match = SPELLINGS[mark].exec(negative ? unsigned : unsigned.replace(/^\+/, ''));
  if (!match) return undefined;
  const [, whole = '', , fraction, exponent] = match;
  const digits = whole.replace(/\D/g, '') || '0';
  const plain = `${negative ? '-' : ''}${digits}${fraction === undefined ? '' : `.${fraction}`}`;
  if (exponent === undefined) return plain;
  const decimal = parseDecimal(plain + exponent);
  return decimal && decimalText(decimal);
}

/** Whether a double gives this number back, digit for digit. */
function fitsDouble(plain: string): boolean {
  if (plain.length <= DOUBLE_DIGITS) return true;
  const [written, held] = [parseDecimal(plain), parseDecimal(Number(plain))];
  return written !== undefined && held !== undefined && decimalText(written) === decimalText(held);
}

/** Finds the type that holds some plain numbers without losing a digit. */
export class NumberRange {
  sum = 0;
  scale = 0;
  private leastScale = Infinity;
  private wholeDigits = 0;
  private isInt64 = true;
  private isDouble = true;

  add(plain: string): void {
    const point = plain.indexOf('.');
    const scale = point < 0 ? 0 : plain.length - point - 1;
    const whole = (point < 0 ? plain.length : point) - (plain.startsWith('-') ? 1 : 0);
    this.sum += Number(plain);
    this.scale = Math.max(this.scale, scale);
    this.leastScale = Math.min(this.leastScale, scale);
    this.wholeDigits = Math.max(this.wholeDigits, whole);
    this.isInt64 &&=
      scale === 0 && (whole < 19 || BigInt.asIntN(64, BigInt(plain)) === BigInt(plain));
    this.isDouble &&= fitsDouble(plain);
  }

  /** A decimal of every digit, where there is one that long. */
  exactType(): Pick<Column, 'kind' | 'type'> | undefined {
    if (this.wholeDigits + this.scale > DECIMAL_DIGITS) return undefined;
    return { kind: 'decimal', type: `DECIMAL(${DECIMAL_DIGITS},${this.scale})` };
  }

  /** Whole numbers past 64 bits have none: they are ids, unless an exponent shows otherwise. */
  type(hasExponent = false): Pick<Column, 'kind' | 'type'> | undefined {
    if (this.isInt64) return { kind: 'integer', type: 'BIGINT' };
    if (this.scale === 0 && !hasExponent) return undefined;
    // One decimal place throughout is how pandas writes integers once a null has made them floats.
    const isFixed = this.scale === this.leastScale && this.scale > 1 && !hasExponent;
    const exact = isFixed || !this.isDouble ? this.exactType() : undefined;
    return exact ?? (this.isDouble ? { kind: 'float', type: 'DOUBLE' } : undefined);
  }
}
