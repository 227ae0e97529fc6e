import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { memoryFile } from '../files/source';
import { fingerprintFiles } from './identity';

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
    expect(await fingerprintFiles(files)).toBe(expected.digest('hex').slice(0, 12));
  },
);
