import { omit } from '../collections';

/** Members that only describe, wherever they stand. Any other member may matter. */
export const WORDING = ['title', 'description', 'summary', 'note', 'notes', 'comment', 'tags'];

/** The members of a part that are neither wording nor `known`. A null is a member left out. */
export function otherMembers(part: object, known: readonly string[] = []): Record<string, unknown> {
  const rest = omit(part as Record<string, unknown>, [...WORDING, ...known]);
  return Object.fromEntries(
    Object.entries(rest).filter(([, value]) => value !== null && value !== undefined),
  );
}

/** Where an empty list or object says no more than leaving it out. */
export function unlessEmpty<T>(value: T): T | undefined {
  const isEmpty = typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  return isEmpty ? undefined : value;
}
