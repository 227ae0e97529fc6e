import { expect, test } from 'vitest';
import { memoryFile } from '../files/source';
import { jsonLinesText } from '../format/json';
import { parseBackup } from '../workspace/backup';
import { isCopyOf } from '../workspace/copies';
import { byEpisode, newReviews, readReviews, reviewLines, type Review } from './review';
import { searchNotes } from './search-events';

const ONE_NOTE = {
  episode_id: 'E',
  fault: 'agent',
  note: 'Too quick.',
  seq: 5,
  release_id: 'r-1',
  ticket: 7,
};

function read(...lines: object[]): Promise<Review[]> {
  return readReviews(memoryFile('reviews.jsonl', jsonLinesText(lines)));
}

function written(reviews: Review[]): Review[] {
  return [...byEpisode(reviews).values()].flatMap(reviewLines);
}

test('a file or a backup with one note to an episode opens whole', async () => {
  const lines = [
    ONE_NOTE,
    { episode_id: 'F', fault: 'task', note: '', seq: null, release_id: null, ticket: 8 },
    { episode_id: 'G', fault: null, note: 'No step.', seq: null, release_id: null },
  ];
  expect(written(await read(...lines))).toMatchObject(lines);

  const reviews = lines.map((review) => ({ fingerprint: 'f1', review, savedAt: 1 }));
  const backup = parseBackup('b.json', JSON.stringify({ format: 'waybill-workspace/1', reviews }));
  expect(new Set(backup.reviews.map(({ id }) => id)).size).toBe(4);
  expect(written(backup.reviews.map(({ review }) => review))).toMatchObject(lines);
});

test('an import adds notes and replaces none, and a second one adds nothing', async () => {
  const mine = await read(ONE_NOTE);
  const theirs = await read(
    { ...ONE_NOTE, fault: 'task', note: 'Unclear.' },
    { ...ONE_NOTE, fault: 'task', note: 'Earlier.', seq: 2 },
  );
  const added = newReviews(mine, theirs);
  const merged = [...mine.filter(({ fault }) => fault === null), ...added];
  expect(written(merged).map(({ fault, seq, note }) => [fault, seq, note])).toEqual([
    ['task', 2, 'Earlier.'],
    ['task', 5, 'Too quick.'],
    ['task', 5, 'Unclear.'],
  ]);
  expect(new Set(written(merged).map(({ note_id: id }) => id)).size).toBe(3);
  expect(newReviews(merged, theirs)).toEqual([]);
  expect(newReviews(merged, await read(...written(merged)))).toEqual([]);
});

test('a search finds any of an episode’s notes, at its step', async () => {
  const reviews = byEpisode(
    await read(ONE_NOTE, { ...ONE_NOTE, note_id: 'b', note: 'A new key', seq: 9 }),
  );
  expect(searchNotes(reviews, 'NEW').get('E')).toMatchObject({ seq: 9, match: 'new' });
  expect(searchNotes(reviews, 'slow').size).toBe(0);
});

test.each([
  ['an unchanged export', 'r-1', { id: 'r-1', parent: null }, true],
  ['an edited export', 'r-1', { id: 'r-2', parent: 'r-1', name: 'renamed' }, true],
  ['an export of loose files', null, { id: 'r-2', parent: null, shape: 'other' }, true],
  ['the same loose files, changed', null, { id: null, parent: null }, true],
  ['another seed', 'r-1', { id: 'r-2', parent: null }, false],
  ['other loose files of that name', null, { id: null, parent: null, shape: 'other' }, false],
])('whether reviews are offered to %s', (_what, releaseId, opened, isOffered) => {
  const named = { name: 'yard', shape: 's' };
  const earlier = {
    ...named,
    releaseId,
    fingerprint: 'f1',
    tables: 0,
    tasks: 0,
    bytes: 0,
    openedAt: 0,
  };
  expect(isCopyOf({ ...named, ...opened }, earlier)).toBe(isOffered);
});
