import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { textOf } from '../../../test/files';
import type { Bytes } from '../bytes';
import type { Problem } from '../errors';
import { readEntries } from '../files/entries';
import { memoryFile, readAll, type SourceFile } from '../files/source';
import type { EntryEdit } from './draft';
import { applyEntryEdits } from './draft-files';

const [A, B, C] = ['{"id": "é", "n": 1.50}', '{"id": "b]\\"}"}', '{"id": "c"}'];
const utf16 = (text: string): Bytes => new Uint8Array(Buffer.from(`\uFEFF${text}`, 'utf16le'));

/** Each way of saving a list of entries, as its path and its content. */
const SAVINGS: Record<string, (entries: string[]) => [string, string | Bytes]> = {
  plain: (entries) => ['a.jsonl', `${entries.join('\n')}\n`],
  'CRLF with a mark and no last newline': (entries) => [
    'a.ndjson',
    `\uFEFF${entries.join('\r\n')}`,
  ],
  'UTF-16 from PowerShell': (entries) => ['a.jsonl', utf16(`${entries.join('\r\n')}\r\n`)],
  array: (entries) => ['a.json', `[\n${entries.join(',\n')}\n]\n`],
  'wrapped array': (entries) => [
    'a.json',
    `{"v": 1, "tasks": [${entries.join(',\n')}], "more": ["{}"]}`,
  ],
};

async function read(file: SourceFile): Promise<{ texts: string[]; problems: Problem[] }> {
  const found = { texts: [] as string[], problems: [] as Problem[] };
  for await (const entries of readEntries(file, (problem) => found.problems.push(problem))) {
    found.texts.push(...entries.map(({ text }) => text));
  }
  return found;
}

async function edited(
  file: SourceFile,
  ...edits: Omit<EntryEdit, 'kind' | 'path'>[]
): Promise<Bytes> {
  const draft = edits.map((edit): EntryEdit => ({ kind: 'entry', path: file.path, ...edit }));
  const [result = file] = await applyEntryEdits([file], draft);
  return readAll(result);
}

describe.each(Object.entries(SAVINGS))('a file saved as %s', (_name, save) => {
  const file = memoryFile(...save([A, B]));
  const bytesOf = (entries: string[]): Promise<Bytes> => readAll(memoryFile(...save(entries)));

  test('gives the same entries, however it arrives in chunks', async () => {
    const many = Array.from({ length: 400 }, (_, index) => (index % 2 ? A : B));
    const bytes = await bytesOf(many);
    await fc.assert(
      fc.asyncProperty(fc.integer({ min: 1, max: 300 }), async (size) => {
        async function* chunks(): AsyncGenerator<Bytes> {
          for (let at = 0; at < bytes.length; at += size)
            yield await Promise.resolve(bytes.slice(at, at + size));
        }
        expect(await read({ ...file, chunks })).toEqual({ texts: many, problems: [] });
      }),
      { seed: 5, numRuns: 12 },
    );
  });

  test('is written back the same way when an entry is replaced, added or removed', async () => {
    expect(await edited(file, { slot: 1, before: B, text: C })).toEqual(await bytesOf([A, C]));
    expect(await edited(file, { slot: 'new', before: null, text: C })).toEqual(
      await bytesOf([A, B, C]),
    );
    expect(await edited(file, { slot: 0, before: A, text: null })).toEqual(await bytesOf([B]));
  });
});

test('a gzipped file is edited and stays gzipped', async () => {
  const file = memoryFile('a.jsonl.gz', new Uint8Array(gzipSync(`${A}\n${B}\n`)));
  expect(gunzipSync(await edited(file, { slot: 0, before: A, text: C })).toString()).toBe(
    `${C}\n${B}\n`,
  );
});

test('bad lines are named, the others load, and an edit leaves the bad ones alone', async () => {
  const text = `${A}\n\n{"id": "cut\n7\n${B} junk\r\n${C}`;
  const file = memoryFile('a.jsonl', text);
  const { texts, problems } = await read(file);
  expect(texts).toEqual([A, C]);
  expect(problems.map(({ file: path, line, code }) => [path, line, code])).toEqual(
    [3, 4, 5].map((line) => ['a.jsonl', line, 'line.invalid']),
  );
  expect(textOf(await edited(file, { slot: 4, before: C, text: B }))).toBe(text.replace(C, B));
});

test('an array that is cut between two elements is reported', async () => {
  const { texts, problems } = await read(memoryFile('a.json', `[\n${A},\n`));
  expect(texts).toEqual([A]);
  expect(problems).toMatchObject([
    { line: 3, message: expect.stringContaining('cut short') as string },
  ]);
});

test('an edit never lands on an entry other than the one it was made for', async () => {
  await expect(
    edited(memoryFile('a.jsonl', `${A}\n`), { slot: 0, before: B, text: C }),
  ).rejects.toThrow('a.jsonl: entry 1 is no longer');
});
