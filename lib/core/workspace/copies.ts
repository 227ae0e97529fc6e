import type { ReleaseSummary } from '../records/summary';
import type { RecentRelease } from './workspace';

type Lineage = Pick<ReleaseSummary, 'id' | 'parent' | 'name'> & { shape: string };

/**
 * Whether a release is an export or another copy of one that was opened before. Two with unrelated
 * ids are not, whatever their names: another seed gives other episodes under the same ids.
 */
export function isCopyOf({ id, parent, name, shape }: Lineage, earlier: RecentRelease): boolean {
  if (earlier.releaseId !== null) return earlier.releaseId === id || earlier.releaseId === parent;
  // An export of files without an id keeps their name, and gains an id.
  return earlier.name === name && (id !== null || earlier.shape === shape);
}

/** What tells a release from `others` of its name: where it came from, its id and, at last, its bytes. */
export function marksOf(release: RecentRelease, others: readonly RecentRelease[]): string[] {
  const stated = ({ name, source, releaseId, parent }: RecentRelease): string[] =>
    [
      source !== name && source,
      releaseId && !source?.includes(releaseId) && releaseId,
      parent && `edited from ${parent}`,
    ].filter((mark): mark is string => typeof mark === 'string');
  const marks = stated(release);
  const hasTwin = others.some(
    (other) =>
      other.fingerprint !== release.fingerprint &&
      other.name === release.name &&
      stated(other).join() === marks.join(),
  );
  return hasTwin ? [...marks, `hash ${addressOf(release)}`] : marks;
}

export function addressOf({ identity, fingerprint }: RecentRelease): string {
  return identity?.digest ?? fingerprint;
}
