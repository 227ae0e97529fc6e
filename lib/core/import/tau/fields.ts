import { z } from 'zod';
import { isInteger, type Json, type JsonObject } from '../../format/json';

/** tau2-bench writes ids as text, but files written by hand often have numbers. */
export const idText = z
  .custom<string | number | bigint>(
    (value) => (typeof value === 'string' && value !== '') || isInteger(value),
    'must be text or an integer',
  )
  .transform(String);

/** tau2-bench writes every unset field as null, which would bury the few that say something. */
export function withoutNulls(fields: Readonly<Record<string, Json | undefined>>): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).filter(
      (entry): entry is [string, Json] => entry[1] !== null && entry[1] !== undefined,
    ),
  );
}
