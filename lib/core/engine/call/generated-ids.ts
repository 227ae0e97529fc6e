import type { Json } from '../../format/json';

const MARK = 'N';
export const ID_DIGITS = 6;
/** DuckDB reads it too. */
export const GENERATED_ID = new RegExp(`${MARK}[0-9]{${ID_DIGITS},}$`);

export function generatedId(prefix: string, number: number): string {
  return prefix + MARK + String(number).padStart(ID_DIGITS, '0');
}

/** Whether a value looks like the work of `newId`, and so depends on the order of calls. */
export function isGeneratedId(value: Json | undefined): boolean {
  return typeof value === 'string' && GENERATED_ID.test(value);
}
