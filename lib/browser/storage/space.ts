import { database } from './database';

export interface Space {
  /** Bytes, as the browser estimates them. */
  used: number;
  /** The browser has promised not to clear it when the disk runs low. */
  isPersistent: boolean;
}

/** Absent outside a secure context. */
function manager(): StorageManager | undefined {
  return (navigator as Partial<Navigator>).storage;
}

export async function measureSpace(): Promise<Space | undefined> {
  const storage = manager();
  if (!storage) return undefined;
  const [{ usage = 0 }, isPersistent] = await Promise.all([
    storage.estimate(),
    storage.persisted(),
  ]);
  return { used: usage, isPersistent };
}

export async function askToPersist(): Promise<boolean> {
  return (await manager()?.persist()) ?? false;
}

let hasAsked = false;

/** Some browsers ask the user, so this is done once a page, and no save waits for the answer. */
export function askToPersistOnce(): void {
  if (!hasAsked) askToPersist().catch(() => undefined);
  hasAsked = true;
}

/** The copies of releases' files take nearly all of the room, and can be opened or generated again. */
export async function removeCopies(): Promise<void> {
  await (await database()).clear('files');
}
