import { z } from 'zod';
import { describeProblem, InputError, type Problem } from '../errors';
import { lineProblem, readEntries } from '../files/entries';
import type { SourceFile } from '../files/source';
import { parseShape } from '../format/values';
import { FAULTS } from './cause';

export const reviewSchema = z.looseObject({
  episode_id: z.string().min(1, 'must not be empty'),
  fault: z.enum(FAULTS).nullable(),
  note: z.string().default(''),
  /** The event that the note is about. */
  seq: z.int().nullable().default(null),
  /** The release that was reviewed, where it has an id. */
  release_id: z.string().nullable().default(null),
});
export type Review = z.infer<typeof reviewSchema>;

/** All of a file's reviews, or an `InputError` with the first line that is none. */
export async function readReviews(file: SourceFile): Promise<Review[]> {
  const problems: Problem[] = [];
  const reviews: Review[] = [];
  for await (const entries of readEntries(file, (problem) => problems.push(problem))) {
    for (const entry of entries) {
      try {
        reviews.push(parseShape(reviewSchema, entry.value));
      } catch (error) {
        problems.push(lineProblem(entry, error));
      }
    }
  }
  const [problem] = problems;
  if (problem) throw new InputError(`${describeProblem(problem)}. No review was imported.`);
  return reviews;
}
