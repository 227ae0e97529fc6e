import { reviewId, type Review } from '@/lib/core/episodes/review';
import type { StoredReview } from '@/lib/core/workspace/workspace';
import { database } from './database';
import { unstoredRecords } from './unstored';
import { expectUnchanged, storeWork, type WorkTransaction, type Write } from './work';

export interface ReviewChange {
  review: Review;
  isRemoved: boolean;
  /** The review that this tab showed when the change was made. */
  seen: Review | undefined;
}

/** With those that the browser refused to store laid over them. */
export async function loadReviews(fingerprint: string): Promise<Review[]> {
  const stored = await (await database()).getAllFromIndex('reviews', 'fingerprint', fingerprint);
  const held = unstoredRecords('reviews').filter((record) => record.fingerprint === fingerprint);
  return [...new Map([...stored, ...held].map(({ id, review }) => [id, review])).values()];
}

export function changeReviews(
  fingerprint: string,
  changes: readonly ReviewChange[],
): Promise<void> {
  const recordOf = (review: Review | undefined): StoredReview | undefined =>
    review && { fingerprint, id: reviewId(review), review, savedAt: Date.now() };
  const writes = changes.map(({ review, isRemoved, seen }) => {
    const record = isRemoved ? undefined : recordOf(review);
    const write: Write<'reviews'> = { key: [fingerprint, reviewId(review)], record };
    return { ...write, seen: recordOf(seen), what: `the review of ${review.episode_id}` };
  });
  const guard = async (transaction: WorkTransaction): Promise<void> => {
    for (const write of writes) await expectUnchanged(transaction, 'reviews', write);
  };
  return storeWork('reviews', writes, { fingerprint, guard });
}
