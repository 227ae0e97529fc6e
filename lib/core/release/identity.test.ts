import { createHash } from 'node:crypto';
import { expect, test, vi } from 'vitest';
import { memoryFile, type SourceFile } from '../files/source';
import { identifyFiles, sampleFiles } from './identity';

const FILE_BYTES = 4 * 1024 * 1024;

// Drafts are stored under it, so it must not depend on which hasher the size calls for.
test.each([2, 9])(
  'the fingerprint of %i files is the SHA-256 of their names and bytes',
  async (count) => {
    const paths = Array.from({ length: count }, (_, index) => `part-${index}.parquet`);
    const bytes = new Uint8Array(FILE_BYTES).fill(7);
    const expected = createHash('sha256');
    for (const path of paths) expected.update(`${path}\0${FILE_BYTES}\0`).update(bytes);

    const files = paths.toReversed().map((path) => memoryFile(path, bytes));
    const sample = expected.digest('hex').slice(0, 12);
    expect(await identifyFiles(files)).toEqual({ sample, digest: sample });
  },
);

const LARGE_BYTES = FILE_BYTES + 100;

function largeFile(changedAt?: number): SourceFile {
  const bytes = new Uint8Array(LARGE_BYTES).fill(7);
  if (changedAt !== undefined) bytes[changedAt] = 8;
  return memoryFile('ledger.csv', bytes);
}

test('a byte anywhere in a large file changes the digest, and only its ends the sample', async () => {
  const end = new Uint8Array(65_536).fill(7);
  const hash = createHash('sha256').update(`ledger.csv\0${LARGE_BYTES}\0`).update(end).update(end);
  const sample = hash.digest('hex').slice(0, 12);
  expect(await sampleFiles([largeFile()])).toEqual({ sample, unreadBytes: LARGE_BYTES });

  const places = [undefined, 65_536, 1_048_575, 1_048_576, 3_000_000, LARGE_BYTES - 65_537];
  const identities = await Promise.all(places.map((place) => identifyFiles([largeFile(place)])));
  expect(new Set(identities.map((identity) => identity.sample))).toEqual(new Set([sample]));
  expect(new Set(identities.map(({ digest }) => digest)).size).toBe(places.length);
});

test('the digest is the same in chunks of any size, and without Web Crypto', async () => {
  const file = largeFile(2_000_000);
  const expected = await identifyFiles([file]);
  async function* chunks(): ReturnType<SourceFile['chunks']> {
    for (let start = 0; start < file.size; start += 700_001)
      yield await file.slice(start, start + 700_001);
  }
  expect(await identifyFiles([{ ...file, chunks }])).toEqual(expected);
  vi.stubGlobal('crypto', {});
  expect(await identifyFiles([file])).toEqual(expected);
});
