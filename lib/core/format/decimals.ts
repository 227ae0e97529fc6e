import type { Json } from './json';

const DECIMAL = /^([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))?$/i;

/** An exact number as digits, without leading or trailing zeros. */
export interface Decimal {
  sign: '' | '-';
  whole: string;
  fraction: string;
}

export function parseDecimal(value: Json): Decimal | undefined {
  if (typeof value === 'object' || typeof value === 'boolean') return undefined;
  const [, sign, before = '', after = '', exponent = '0'] = DECIMAL.exec(String(value)) ?? [];
  if (before + after === '') return undefined;

  const point = before.length + Number(exponent);
  const digits = '0'.repeat(Math.max(0, -point)) + (before + after).padEnd(point, '0');
  const whole = digits.slice(0, Math.max(0, point)).replace(/^0+/, '');
  const fraction = withoutTrailingZeros(digits.slice(Math.max(0, point)));
  return { sign: sign === '-' && whole + fraction !== '' ? '-' : '', whole, fraction };
}

/** With at least `scale` digits after the point. */
export function decimalText({ sign, whole, fraction }: Decimal, scale = 0): string {
  const after = fraction.padEnd(scale, '0');
  return sign + (whole || '0') + (after === '' ? '' : `.${after}`);
}

/** `/0+$/` takes quadratic time on a long run of zeros that is not at the end. */
function withoutTrailingZeros(digits: string): string {
  let end = digits.length;
  while (digits[end - 1] === '0') end -= 1;
  return digits.slice(0, end);
}
