import { own } from '../collections';
import { isInteger, type Json, type JsonObject } from './json';

/** ISO 4217 minor units that are not 2. `Intl` follows everyday use, which differs for some. */
const MINOR_UNITS: [number, string][] = [
  [0, 'BIF CLP DJF GNF ISK JPY KMF KRW PYG RWF UGX UYI VND VUV XAF XOF XPF'],
  [3, 'BHD IQD JOD KWD LYD OMR TND'],
  [4, 'CLF UYW'],
];

/** How many decimal places an amount in this currency has. */
export function minorUnitsOf(currency: string): number {
  return MINOR_UNITS.find(([, codes]) => codes.includes(currency))?.[0] ?? 2;
}

/** The columns that may hold the currency of a `*_cents` column, the likeliest first. */
export function currencyColumnsFor(column: string): string[] {
  if (!column.endsWith('_cents')) return [];
  return [column.replace(/_cents$/, '_currency'), 'currency'];
}

export function currencyOf(column: string, row: JsonObject | null | undefined): string | undefined {
  const currency = currencyColumnsFor(column)
    .map((name) => own(row ?? undefined, name))
    .find((value) => value !== undefined);
  return typeof currency === 'string' && /^[A-Z]{3}$/i.test(currency)
    ? currency.toUpperCase()
    : undefined;
}

/** `-1250.50` as `-1,250.50`. */
export function withThousands(number: string): string {
  return number.replace(/^-?\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ','));
}

/** `AUD 1,250.50`, worked out on the digits so that no amount is rounded. */
export function formatMoney(amount: Json, currency: string | undefined): string | undefined {
  if (!isInteger(amount) || currency === undefined) return undefined;
  const places = minorUnitsOf(currency);
  const digits = String(amount)
    .replace('-', '')
    .padStart(places + 1, '0');
  const whole = withThousands(digits.slice(0, digits.length - places));
  const fraction = places === 0 ? '' : `.${digits.slice(-places)}`;
  return `${currency} ${amount < 0 ? '-' : ''}${whole}${fraction}`;
}
