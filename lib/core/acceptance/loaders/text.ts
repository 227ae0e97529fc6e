import type { LoaderPlan } from './plan';

export function purposeOf({ releaseId }: LoaderPlan): string {
  const subject = releaseId === undefined ? 'this release' : `release ${releaseId}`;
  return `Checks ${subject} against its manifest, and loads it.`;
}

/** One item a line, each with its comma, as Python and JavaScript write a long list. */
export function listed(brackets: '[]' | '{}', items: readonly string[], indent: string): string {
  if (items.length === 0) return brackets;
  const lines = items.map((item) => `${indent}${item},`);
  return [brackets.charAt(0), ...lines, brackets.charAt(1)].join('\n');
}

/** A JSON string is a string in Python and in JavaScript too. */
export function literal(text: string): string {
  return JSON.stringify(text);
}
