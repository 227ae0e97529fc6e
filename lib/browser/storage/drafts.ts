import { editId, type Draft, type DraftEdit } from '@/lib/core/release/draft';
import { database } from './database';

export interface DraftChange {
  put?: readonly DraftEdit[];
  /** Ids of edits to take back. */
  remove?: readonly string[];
}

const CHANNEL = 'waybill-drafts';
let channel: BroadcastChannel | undefined;

export async function loadDraft(fingerprint: string): Promise<Draft> {
  const stored = await (await database()).getAllFromIndex('edits', 'fingerprint', fingerprint);
  return stored.sort((left, right) => left.createdAt - right.createdAt).map(({ edit }) => edit);
}

/** Resolves once the change is on disk. Each edit is its own record, so two tabs can edit different things. */
export async function changeDraft(
  fingerprint: string,
  { put = [], remove = [] }: DraftChange,
): Promise<void> {
  const transaction = (await database()).transaction('edits', 'readwrite', {
    durability: 'strict',
  });
  const write = async (): Promise<void> => {
    for (const id of remove) await transaction.store.delete([fingerprint, id]);
    for (const edit of put) {
      const id = editId(edit);
      const createdAt = (await transaction.store.get([fingerprint, id]))?.createdAt ?? Date.now();
      await transaction.store.put({ fingerprint, id, edit, createdAt });
    }
  };
  await Promise.all([write(), transaction.done]);
  (channel ??= new BroadcastChannel(CHANNEL)).postMessage(fingerprint);
}

/** Hears of changes made in other tabs. */
export function watchDrafts(listener: (fingerprint: string) => void): () => void {
  const onMessage = (event: MessageEvent<string>): void => listener(event.data);
  (channel ??= new BroadcastChannel(CHANNEL)).addEventListener('message', onMessage);
  return () => channel?.removeEventListener('message', onMessage);
}
