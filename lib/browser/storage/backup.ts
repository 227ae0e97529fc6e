import type { Restorable } from '@/lib/core/workspace/restore';
import {
  emptyWorkspace,
  sameWork,
  WORK_KINDS,
  workKey,
  type RecentRelease,
  type Work,
  type WorkKind,
  type Workspace,
} from '@/lib/core/workspace/workspace';
import { database } from './database';
import { OvertakenError } from './errors';
import { tellEveryTab } from './news';
import { releaseUnstored, unstoredRecords } from './unstored';
import { applyWrite, inTransaction, type WorkTransaction } from './work';

/** Everything as it stood at one moment. */
export async function storedWorkspace(): Promise<Workspace> {
  const transaction = (await database()).transaction([...WORK_KINDS, 'releases' as const]);
  const [releases, edits, reviews, specs, mappings, signers] = await Promise.all([
    transaction.objectStore('releases').getAll(),
    transaction.objectStore('edits').getAll(),
    transaction.objectStore('reviews').getAll(),
    transaction.objectStore('specs').getAll(),
    transaction.objectStore('mappings').getAll(),
    transaction.objectStore('signers').getAll(),
  ]);
  return { releases, edits, reviews, specs, mappings, signers };
}

/** What goes into a backup: the stored work, with what the browser refused to store laid over it. */
export function withUnstored(stored: Workspace = emptyWorkspace()): Workspace {
  const merged = <Kind extends WorkKind>(kind: Kind, records: Work[Kind][]): Work[Kind][] => {
    const all = [...records, ...unstoredRecords(kind)];
    const byKey = new Map(all.map((record) => [JSON.stringify(workKey(kind, record)), record]));
    return [...byKey.values()];
  };
  const edits = merged('edits', stored.edits);
  const reviews = merged('reviews', stored.reviews);
  const worked = new Set([...edits, ...reviews].map(({ fingerprint }) => fingerprint));
  return {
    releases: stored.releases.filter(({ fingerprint }) => worked.has(fingerprint)),
    edits,
    reviews,
    specs: merged('specs', stored.specs),
    mappings: merged('mappings', stored.mappings),
    signers: merged('signers', stored.signers),
  };
}

/** Restores all of the items or, if anything has changed since they were listed, none. */
export async function restoreItems(
  items: readonly Restorable[],
  releases: readonly RecentRelease[],
): Promise<void> {
  // First, so that restored work is never without its entry on the first page.
  const db = await database();
  for (const release of releases) {
    if ((await db.count('releases', release.fingerprint)) === 0) await db.put('releases', release);
  }
  await inTransaction(WORK_KINDS, async (transaction) => {
    for (const item of items) await restoreItem(transaction, item);
  });
  for (const { kind, records } of items) {
    const held = unstoredRecords(kind);
    const stored = records.filter((record) => held.some((other) => sameWork(other, record)));
    releaseUnstored(
      kind,
      stored.map((record) => ({ key: workKey(kind, record) })),
    );
  }
  for (const kind of new Set(items.map((item) => item.kind))) tellEveryTab({ kind });
}

async function restoreItem(
  transaction: WorkTransaction,
  { kind, label, records, replaces }: Restorable,
): Promise<void> {
  const store = transaction.objectStore(kind);
  for (const seen of replaces) {
    const key = workKey(kind, seen);
    if (!sameWork(await store.get(key), seen)) throw new OvertakenError(label);
    await store.delete(key);
  }
  for (const record of records) {
    const key = workKey(kind, record);
    if ((await store.count(key)) > 0) throw new OvertakenError(label);
    await applyWrite(transaction, kind, { key, record });
  }
}
