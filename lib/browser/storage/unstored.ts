import type { Work, WorkKey, WorkKind } from '@/lib/core/workspace/workspace';

// Work that the browser refused to store. It lasts as long as the page, and goes into any backup.

type Held = { [Kind in WorkKind]: Map<string, Work[Kind]> };
type Listener = (refusal: Error | undefined) => void;

const held: Held = {
  edits: new Map(),
  reviews: new Map(),
  specs: new Map(),
  mappings: new Map(),
  signers: new Map(),
};
const listeners = new Set<Listener>();

export function holdUnstored<Kind extends WorkKind>(
  kind: Kind,
  writes: readonly { key: WorkKey; record: Work[Kind] | undefined }[],
  refusal: Error,
): void {
  for (const { key, record } of writes) {
    if (record) held[kind].set(JSON.stringify(key), record);
    else held[kind].delete(JSON.stringify(key));
  }
  for (const listener of listeners) listener(refusal);
}

export function releaseUnstored(kind: WorkKind, writes: readonly { key: WorkKey }[]): void {
  const released = writes.filter(({ key }) => held[kind].delete(JSON.stringify(key)));
  if (released.length > 0) for (const listener of listeners) listener(undefined);
}

export function unstoredRecord<Kind extends WorkKind>(
  kind: Kind,
  key: WorkKey,
): Work[Kind] | undefined {
  return held[kind].get(JSON.stringify(key));
}

export function unstoredRecords<Kind extends WorkKind>(kind: Kind): Work[Kind][] {
  return [...held[kind].values()];
}

export function countUnstored(): number {
  return Object.values(held).reduce((count, records) => count + records.size, 0);
}

/** Hears of each refusal, and with `undefined` of each held record that is stored after all. */
export function watchUnstored(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}
