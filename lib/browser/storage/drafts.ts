import { editId, type Draft, type DraftChange } from '@/lib/core/draft/draft';
import { overtakenEdit } from '@/lib/core/workspace/overtaken';
import type { StoredEdit } from '@/lib/core/workspace/workspace';
import { database } from './database';
import { OvertakenError } from './errors';
import { storeWork, type WorkTransaction, type Write } from './work';

export type { DraftChange };

export async function loadDraft(fingerprint: string): Promise<Draft> {
  const stored = await (await database()).getAllFromIndex('edits', 'fingerprint', fingerprint);
  return stored.sort((left, right) => left.createdAt - right.createdAt).map(({ edit }) => edit);
}

/**
 * Resolves once the change is on disk. Each edit is its own record, so two tabs can edit different
 * things. Given the draft that the change was made on, it never lands on another tab's edit.
 */
export function changeDraft(
  fingerprint: string,
  { put = [], remove = [] }: DraftChange,
  seen?: Draft,
): Promise<void> {
  const now = Date.now();
  const records = put.map((edit, index): StoredEdit => {
    // The fraction keeps the order of entries that are added together.
    const createdAt = now + index / put.length;
    return { fingerprint, id: editId(edit), edit, createdAt, savedAt: now };
  });
  const writes: Write<'edits'>[] = [
    ...remove.map((id): Write<'edits'> => ({ key: [fingerprint, id], record: undefined })),
    ...records.map((record): Write<'edits'> => ({ key: [fingerprint, record.id], record })),
  ];
  const guard = async (transaction: WorkTransaction): Promise<void> => {
    const stored = await transaction.objectStore('edits').index('fingerprint').getAll(fingerprint);
    const edits = stored.map(({ edit }) => edit);
    const clash = seen && overtakenEdit({ put, remove }, seen, edits);
    if (clash) throw new OvertakenError(clash.path === '' ? 'an id' : clash.path);
    const createdAt = new Map(stored.map((record) => [record.id, record.createdAt]));
    for (const record of records) record.createdAt = createdAt.get(record.id) ?? record.createdAt;
  };
  return storeWork('edits', writes, { fingerprint, guard });
}
