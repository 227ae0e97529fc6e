import { groupBy } from '../collections';
import { changedDraft, SUBJECTS, type DraftChange, type Subject } from '../draft/draft';
import { InputError } from '../errors';
import type { Inspection } from '../release/context';
import type { Release } from '../release/release';
import { idsOf } from './subjects';

/** The ids that more items have in `next` than in `release`, or than in its files as they were opened. */
export async function newlySharedIds(
  release: Release,
  next: Release,
): Promise<{ subject: Subject; id: string }[]> {
  const countIn = (one: Release, subject: Subject, id: string): number =>
    idsOf(one, subject).filter((other) => other === id).length;
  const shared = SUBJECTS.flatMap((subject) =>
    [...groupBy(idsOf(next, subject), (id) => id)]
      .filter(([id, { length }]) => length > 1 && length > countIn(release, subject, id))
      .map(([id]) => ({ subject, id })),
  );
  if (shared.length === 0) return [];
  const opened = await release.withDraft([]);
  return shared.filter(
    ({ subject, id }) => countIn(next, subject, id) > countIn(opened, subject, id),
  );
}

/** For a change that brings back an id from earlier, which another item may have taken since. */
export async function refuseSharedIds(
  { release }: Inspection,
  { change }: { change: DraftChange },
): Promise<DraftChange> {
  const next = await release.withDraft(changedDraft(release.draft, change));
  const [shared] = await newlySharedIds(release, next);
  if (!shared) return change;
  throw new InputError(
    `Another ${shared.subject} has since become "${shared.id}". Rename or revert that one first.`,
  );
}
