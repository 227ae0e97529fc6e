import { database, ofRelease } from './database';
import { readLocal, writeLocal } from './local';

/** Room for the tabs that are open, and for the last that was closed. */
const TABS_KEPT = 4;

function thisTab(): string {
  const tab = readLocal('tab', 'sessionStorage') ?? String(Math.random());
  writeLocal('tab', tab, 'sessionStorage');
  return tab;
}

/** What this tab stored for a release. A tab that has stored nothing goes on from the latest. */
export async function loadHistory(fingerprint: string): Promise<unknown> {
  const db = await database();
  const keys = await db.getAllKeys('history', ofRelease(fingerprint));
  const key = keys.findLast(([, , tab]) => tab === thisTab()) ?? keys.at(-1);
  return key && db.get('history', key);
}

export async function saveHistory(fingerprint: string, history: unknown): Promise<void> {
  const tab = thisTab();
  const { store, done } = (await database()).transaction('history', 'readwrite');
  const write = async (): Promise<void> => {
    const keys = await store.getAllKeys(ofRelease(fingerprint));
    const others = keys.filter((key) => key[2] !== tab).slice(1 - TABS_KEPT);
    for (const key of keys) if (!others.includes(key)) await store.delete(key);
    await store.put(history, [fingerprint, (keys.at(-1)?.[1] ?? 0) + 1, tab]);
  };
  await Promise.all([write(), done]);
}
