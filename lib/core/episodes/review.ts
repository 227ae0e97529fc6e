import { z } from 'zod';
import { compareText, groupBy, omit } from '../collections';
import { describeProblem, InputError, type Problem } from '../errors';
import { lineProblem, readEntries } from '../files/entries';
import type { SourceFile } from '../files/source';
import { parseShape } from '../format/values';
import { FAULTS, type Fault } from './cause';

/** A line of a review file, which may hold both a fault and a note. */
export const reviewSchema = z.looseObject({
  episode_id: z.string().min(1, 'must not be empty'),
  fault: z.enum(FAULTS).nullable(),
  note: z.string().default(''),
  /** The event that the note is about. */
  seq: z.int().nullable().default(null),
  note_id: z.string().min(1, 'must not be empty').optional(),
  /** When the note was begun, in ISO 8601. */
  noted_at: z.string().optional(),
  /** The release that was reviewed, where it has an id. */
  release_id: z.string().nullable().default(null),
});
export type ReviewLine = z.infer<typeof reviewSchema>;

/**
 * One thing said of an episode: whose fault it was or, with a `note_id`, one note. Each is stored
 * and merged by itself, so that two people's or two tabs' notes never meet.
 */
export type Review = ReviewLine;
export type Note = Review & { note_id: string };

export interface EpisodeReview {
  mark: (Review & { fault: Fault }) | undefined;
  /** By step, and then in the order of their writing. */
  notes: Note[];
}

/** Of a note that came without an id. It sorts before any other. */
const FIRST_NOTE = '0';

export function reviewId({ episode_id: episodeId, note_id: noteId }: Review): string {
  return JSON.stringify(noteId === undefined ? [episodeId] : [episodeId, noteId]);
}

function isNote(review: Review): review is Note {
  return review.note_id !== undefined;
}

export function splitLine(line: ReviewLine): Review[] {
  const { fault, note, note_id: noteId = FIRST_NOTE } = line;
  const mark = { ...omit(line, ['note_id', 'noted_at']), note: '', seq: null } as Review;
  return [
    ...(fault === null ? [] : [mark]),
    ...(note === '' ? [] : [{ ...line, fault: null, note_id: noteId }]),
  ];
}

export function byEpisode(reviews: readonly Review[]): Map<string, EpisodeReview> {
  const groups = [...groupBy(reviews, ({ episode_id: id }) => id)];
  return new Map(
    groups.map(([id, own]) => [
      id,
      {
        mark: own.find((review): review is Review & { fault: Fault } => review.fault !== null),
        notes: own
          .filter(isNote)
          .sort((a, b) => (a.seq ?? 0) - (b.seq ?? 0) || compareText(a.note_id, b.note_id)),
      },
    ]),
  );
}

/** A line for each note, with its episode's fault, or one for a fault that has no note. */
export function reviewLines({ mark, notes }: EpisodeReview): ReviewLine[] {
  if (notes.length === 0) return mark ? [mark] : [];
  return notes.map((note) => ({ ...mark, ...note, fault: mark?.fault ?? null }));
}

/**
 * What `theirs` would add to `mine`. A fault that differs takes the place of mine, but a note never
 * does: where its id is taken, it gets another.
 */
export function newReviews(mine: readonly Review[], theirs: readonly Review[]): Review[] {
  const wordsOf = (note: Note): string => JSON.stringify([note.episode_id, note.seq, note.note]);
  const held = new Map(mine.map((review) => [reviewId(review), review]));
  const said = new Set(mine.filter(isNote).map(wordsOf));
  const added = new Map<string, Review>();
  for (let review of theirs) {
    if (isNote(review)) {
      if (said.has(wordsOf(review))) continue;
      said.add(wordsOf(review));
      const { note_id: wanted } = review;
      for (let copy = 2; held.has(reviewId(review)); copy += 1)
        review = { ...review, note_id: `${wanted}.${copy}` };
    } else if (held.get(reviewId(review))?.fault === review.fault) continue;
    held.set(reviewId(review), review);
    added.set(reviewId(review), review);
  }
  return [...added.values()];
}

/** All of a file's reviews, or an `InputError` with the first line that is none. */
export async function readReviews(file: SourceFile): Promise<Review[]> {
  const problems: Problem[] = [];
  const reviews: Review[] = [];
  for await (const entries of readEntries(file, (problem) => problems.push(problem))) {
    for (const entry of entries) {
      try {
        reviews.push(...splitLine(parseShape(reviewSchema, entry.value)));
      } catch (error) {
        problems.push(lineProblem(entry, error));
      }
    }
  }
  const [problem] = problems;
  if (problem) throw new InputError(`${describeProblem(problem)}. No review was imported.`);
  return reviews;
}
