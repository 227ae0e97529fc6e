import 'fake-indexeddb/auto';
import { beforeEach, expect, test, vi } from 'vitest';
import { emptyWorkspace, type RecentRelease } from '@/lib/core/workspace/workspace';
import { database } from './database';
import { changeDraft, loadDraft } from './drafts';
import {
  fingerprintAt,
  fingerprintOf,
  holdWrites,
  likelyFingerprint,
  withLocalFingerprints,
} from './fingerprints';

vi.mock('./news', () => ({ tellOtherTabs: vi.fn() }));
vi.mock('./space', () => ({ askToPersistOnce: vi.fn() }));

const FIRST = { sample: 'ends', digest: 'first' };
const SECOND = { sample: 'ends', digest: 'second' };
const EDIT = { kind: 'file', path: 'policies/care.md', text: 'Take heed.' } as const;
const noCopy = (): Promise<string> => Promise.reject(new Error('No copy should be read.'));

function recent(fingerprint: string, more: Partial<RecentRelease>): RecentRelease {
  const counts = { tables: 0, tasks: 0, bytes: 0, openedAt: 0 };
  return { fingerprint, name: 'yard', releaseId: null, shape: '', ...counts, ...more };
}

beforeEach(async () => {
  const db = await database();
  for (const store of db.objectStoreNames) await db.clear(store);
});

test('files that share a sample get a fingerprint each, even at once, and keep it', async () => {
  const both = (): Promise<string[]> =>
    Promise.all([FIRST, SECOND].map((identity) => fingerprintOf(identity, noCopy)));
  expect(await likelyFingerprint('ends')).toBeUndefined();
  expect(await both()).toEqual(['ends', 'second']);
  expect(await both()).toEqual(['ends', 'second']);
  const found = await Promise.all(['first', 'second', 'ends'].map(fingerprintAt));
  expect(found).toEqual(['ends', 'second', 'ends']);

  expect(await likelyFingerprint('ends')).toBe('ends');
  await (await database()).put('releases', recent('second', { identity: SECOND }));
  expect(await likelyFingerprint('ends')).toBe('second');
});

test('work stored under a sample alone stays with the copy that it was made on', async () => {
  await (await database()).put('files', { name: 'first', files: [], skipped: [] }, 'ends');
  expect(await fingerprintOf(SECOND, ({ name }) => Promise.resolve(name))).toBe('second');
  expect(await fingerprintOf(FIRST, noCopy)).toBe('ends');
});

test('a backup’s work goes to the same bytes, whichever files came first here', async () => {
  await fingerprintOf(SECOND, noCopy);
  const { edits } = await withLocalFingerprints({
    ...emptyWorkspace(),
    releases: [recent('ends', { identity: FIRST }), recent('second', { identity: SECOND })],
    edits: ['ends', 'second', 'small'].map((fingerprint) => ({
      fingerprint,
      id: '',
      edit: EDIT,
      createdAt: 0,
      savedAt: 0,
    })),
  });
  expect(edits.map(({ fingerprint }) => fingerprint)).toEqual(['first', 'ends', 'small']);
});

test('a save waits for a guess, and is refused unless the guess proves right', async () => {
  const save = (isRight: Promise<boolean>): Promise<void> => {
    holdWrites('ends', isRight);
    return changeDraft('ends', { put: [EDIT] });
  };
  await expect(save(Promise.resolve(false))).rejects.toThrow('turned out to differ');
  await expect(save(Promise.reject(new Error('Closed.')))).rejects.toThrow('Not saved');
  expect(await loadDraft('ends')).toEqual([]);
  await save(Promise.resolve(true));
  expect(await loadDraft('ends')).toEqual([EDIT]);
});
