import { byEpisode } from '@/lib/core/debug/review';
import type { RecentRelease } from '@/lib/core/workspace/workspace';
import type { GivenFiles } from '../given-files';
import { database } from './database';
import { tellOtherTabs } from './news';
import { loadReviews } from './reviews';

const KEPT_WITHOUT_WORK = 8;

export interface Recent extends RecentRelease {
  edits: number;
  /** How many episodes have a fault or a note. */
  reviews: number;
  hasFiles: boolean;
}

export async function listRecents(): Promise<Recent[]> {
  const db = await database();
  const recents = (await db.getAll('releases')).map(async (release) => ({
    ...release,
    edits: await db.countFromIndex('edits', 'fingerprint', release.fingerprint),
    reviews: byEpisode(await loadReviews(release.fingerprint)).size,
    hasFiles: (await db.count('files', release.fingerprint)) > 0,
  }));
  return (await Promise.all(recents)).sort((left, right) => right.openedAt - left.openedAt);
}

/** Keeps a copy of the files, so that a reload or a link can open them again. */
export async function rememberRelease(
  release: RecentRelease,
  given: GivenFiles | undefined,
): Promise<void> {
  const db = await database();
  await db.put('releases', release);
  const untouched = (await listRecents()).filter(({ edits, reviews }) => edits + reviews === 0);
  for (const { fingerprint } of untouched.slice(KEPT_WITHOUT_WORK)) await forgetCopy(fingerprint);
  if (!given) return;
  // A `File` may be stored as a mere reference to the disk. A plain `Blob` is always copied.
  const files = given.files.map(({ path, blob }) => ({ path, blob: new Blob([blob]) }));
  await db.put('files', { ...given, files }, release.fingerprint);
}

export async function storedFiles(fingerprint: string): Promise<GivenFiles | undefined> {
  return (await database()).get('files', fingerprint);
}

/** Removes the copy. Should another tab have made an edit or a review meanwhile, that stays. */
export async function forgetCopy(fingerprint: string): Promise<void> {
  const transaction = (await database()).transaction(['releases', 'files'], 'readwrite');
  await Promise.all([
    transaction.objectStore('releases').delete(fingerprint),
    transaction.objectStore('files').delete(fingerprint),
    transaction.done,
  ]);
}

/** Removes the copy, its draft and its reviews. */
export async function forgetRelease(fingerprint: string): Promise<void> {
  const transaction = (await database()).transaction(['edits', 'reviews'], 'readwrite');
  const own = IDBKeyRange.bound([fingerprint], [fingerprint, []]);
  await Promise.all([
    transaction.objectStore('edits').delete(own),
    transaction.objectStore('reviews').delete(own),
    transaction.done,
  ]);
  for (const kind of ['edits', 'reviews'] as const) tellOtherTabs({ kind, fingerprint });
  await forgetCopy(fingerprint);
}
