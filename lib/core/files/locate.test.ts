import { BlobWriter, TextReader, ZipWriter } from '@zip.js/zip.js';
import { expect, test } from 'vitest';
import { textOf } from '../../../test/files';
import { locateRelease } from './locate';
import { memorySource, readAll, type FileSource } from './source';

const SYMLINK_MODE = 0o120777;

/** `patch` renames an entry in the finished bytes, for names that a zip writer would refuse. */
async function zipped(
  entries: Record<string, string>,
  patch: Record<string, string> = {},
): Promise<FileSource> {
  const writer = new ZipWriter(new BlobWriter(), { useWebWorkers: false });
  for (const [name, text] of Object.entries(entries)) {
    await writer.add(
      name,
      new TextReader(text),
      name.endsWith('link') ? { unixMode: SYMLINK_MODE } : {},
    );
  }
  let bytes = Buffer.from(await (await writer.close()).arrayBuffer()).toString('latin1');
  for (const [from, to] of Object.entries(patch)) bytes = bytes.replaceAll(from, to);
  return memorySource('given', { 'Pilot.ZIP': new Uint8Array(Buffer.from(bytes, 'latin1')) });
}

test('finds a release inside wrapper folders, and lists the debris', async () => {
  const source = await locateRelease(
    await zipped(
      {
        'out/pilot/tasks.jsonl': '{}',
        'out|pilot|state|a.csv': 'id',
        '__MACOSX/out/._x': '',
        'out/pilot/.git/HEAD': '',
      },
      { 'out|pilot|state|': 'out\\pilot\\state\\' },
    ),
  );
  expect(source.name).toBe('pilot');
  expect(source.files.map(({ path }) => path)).toEqual(['state/a.csv', 'tasks.jsonl']);
  expect(await Promise.all(source.files.map(async (file) => textOf(await readAll(file))))).toEqual([
    'id',
    '{}',
  ]);
  expect(source.skipped.map(({ path }) => path)).toEqual(['__MACOSX', '.git']);
});

test('refuses by name what leads outside, is a link, or comes twice', async () => {
  const entries = {
    'tasks.jsonl': '',
    'UP/up.txt': '',
    'ROOT/abs': '',
    'a-link': '/etc',
    'twin-1': '1',
    'twin-2': '2',
  };
  const source = await locateRelease(
    await zipped(entries, { 'UP/up': '../up', 'ROOT/abs': '/etc/abs', 'twin-2': 'twin-1' }),
  );
  expect(source.files.map(({ path }) => path)).toEqual(['tasks.jsonl']);
  expect(Object.fromEntries(source.skipped.map(({ path, reason }) => [path, reason]))).toEqual({
    '../up.txt': 'it leads outside the release',
    '/etc/abs': 'it is an absolute path',
    'a-link': 'it is a symbolic link',
    'twin-1': 'its name appears more than once',
  });
});

test('a folder that is part of the layout is not taken for a wrapper', async () => {
  const source = await locateRelease(memorySource('pilot', { 'pilot/state/a.csv': '' }));
  expect(source.files.map(({ path }) => path)).toEqual(['state/a.csv']);
});

test('a file that is no zip is refused by name', async () => {
  await expect(locateRelease(memorySource('x', { 'a.zip': 'not a zip' }))).rejects.toThrow(
    'a.zip is not a readable zip',
  );
});
