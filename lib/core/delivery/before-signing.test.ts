import { closeSync, openSync, utimesSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { plantedFiles, Planter, soundFiles, type Plant } from '../../../test/check-fixture';
import { scratchFolder } from '../../../test/command';
import { writeFiles } from '../../../test/files';
import { exportFiles, openFiles, openSource } from '../../../test/releases';
import { diskSource } from '../../node/disk-source';
import { keyFromSeed } from '../signing/keys';

const key = await keyFromSeed(new Uint8Array(32).fill(7), 'me');
const SIGNATURE = ['manifest.json.sig'];

test.each<[string, Plant]>([
  ['a missing table', (p) => p.file('state/depots.jsonl', null)],
  ['an edited table', (p) => p.replace('state/depots.jsonl', 'Penrose', 'Pinrose')],
  ['an added file', (p) => p.file('notes.txt', 'Hello')],
  ['an edited manifest', (p) => p.set('manifest.json', {}, { name: 'Other' })],
  ['a manifest that is cut short', (p) => p.file('manifest.json', '{"format": "wayb')],
])('%s is signed only where errors are allowed, checked or not', async (_name, plant) => {
  const release = await openFiles(plant(new Planter(await soundFiles())).files);
  await expect(exportFiles(release, { key })).rejects.toThrow(/Not signed: .*open error/);
  await expect(exportFiles(release, { key, check: false })).rejects.toThrow(/Not signed.*manifest/);
  expect(await exportFiles(release, { key, allowErrors: true })).toHaveProperty(SIGNATURE);
});

test('an error in the content stops a signature, for agents too, unless the checks are skipped', async () => {
  const files = await plantedFiles((p) => p.task('TASK-01', { policies: ['absent'] }));
  const release = await openFiles(files);
  await expect(exportFiles(release, { key, audience: 'agent' })).rejects.toThrow(/TASK-01/);
  expect(await exportFiles(release, { key, check: false })).toHaveProperty(SIGNATURE);
});

test('a sound release is signed', async () => {
  expect(await exportFiles(await openFiles(await soundFiles()), { key })).toHaveProperty(SIGNATURE);
});

describe('a file edited in place while it is copied', () => {
  const SIZE = 4 * 2 ** 20;
  test.each([
    ['is refused', undefined, false],
    ['is not signed, even with its time put back', key, true],
  ])('%s', async (_name, signer, keepsTime) => {
    const folder = scratchFolder();
    const path = join(folder, 'blob.bin');
    writeFiles(folder, { 'items.jsonl': '{"id": 1}\n', 'blob.bin': new Uint8Array(SIZE) });
    utimesSync(path, 1000, 1000);
    const release = await openSource(await diskSource(folder));
    const progress = (label: string): void => {
      if (label !== 'Writing blob.bin') return;
      const file = openSync(path, 'r+');
      for (const position of [0, SIZE - 1]) writeSync(file, 'x', position);
      closeSync(file);
      if (keepsTime) utimesSync(path, 1000, 1000);
    };
    await expect(exportFiles(release, { key: signer, check: false, progress })).rejects.toThrow(
      /blob.bin could not be exported: it changed/,
    );
  });
});
