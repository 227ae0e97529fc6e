import type { Json } from '../../format/json';

const MARK = 'N';
const DIGITS = 6;
/** DuckDB reads it too. */
export const GENERATED_ID = new RegExp(`${MARK}[0-9]{${DIGITS},}$`);

export function generatedId(prefix: string, number: number): string {
  return prefix + MARK + String(number).padStart(DIGITS, '0');
}

/** Whether a value looks like the work of `newId`, and so depends on the order of calls. */
export function isGeneratedId(value: Json | undefined): boolean {
  return typeof value === 'string' && GENERATED_ID.test(value);
}
