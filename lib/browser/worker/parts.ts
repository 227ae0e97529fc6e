/** A page takes some milliseconds to receive this many items, and far too long for 100,000. */
const ITEMS_PER_PART = 1_000;

/** A stretch of a long list: the answer itself, or the one in its `field`. */
export interface Part {
  field: string | null;
  items: unknown[];
}

function isLong(value: unknown): value is unknown[] {
  return Array.isArray(value) && value.length > ITEMS_PER_PART;
}

function* partsOf(field: string | null, list: unknown[]): Generator<Part> {
  for (let start = 0; start < list.length; start += ITEMS_PER_PART) {
    yield { field, items: list.slice(start, start + ITEMS_PER_PART) };
  }
}

/** Takes the long lists out of an answer, to be sent ahead of the rest. */
export function takeApart(answer: unknown): { parts: Part[]; rest: unknown } {
  if (isLong(answer)) return { parts: [...partsOf(null, answer)], rest: [] };
  const isPlain = answer instanceof Object && answer.constructor === Object;
  const long = isPlain ? Object.entries(answer).filter(([, value]) => isLong(value)) : [];
  if (!isPlain || long.length === 0) return { parts: [], rest: answer };
  return {
    parts: long.flatMap(([field, list]) => [...partsOf(field, list as unknown[])]),
    rest: { ...(answer as object), ...Object.fromEntries(long.map(([field]) => [field, []])) },
  };
}

export function putTogether(parts: readonly Part[], rest: unknown): unknown {
  for (const { field, items } of parts) {
    const list = field === null ? rest : (rest as Record<string, unknown>)[field];
    (list as unknown[]).push(...items);
  }
  return rest;
}
