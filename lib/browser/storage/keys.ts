import { database, type StoredKey } from './database';

const SLOT = 'signing';

export async function storedKey(): Promise<StoredKey | undefined> {
  return (await database()).get('keys', SLOT);
}

/** Without a key, it removes the stored one. */
export async function storeKey(stored: StoredKey | undefined): Promise<void> {
  if (stored?.key.sealed.extractable) throw new Error('A key that can be read is never stored.');
  const { store, done } = (await database()).transaction('keys', 'readwrite', {
    durability: 'strict',
  });
  await Promise.all([stored ? store.put(stored, SLOT) : store.delete(SLOT), done]);
}
