import { Uint8ArrayReader, Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { utf8, type Bytes } from '../../lib/core/bytes';
import type { DraftEdit } from '../../lib/core/draft/draft';
import { memoryFile, readAll, type SourceFile } from '../../lib/core/files/source';
import { openText, readText, storedFile } from '../../lib/core/files/text';
import { readZip } from '../../lib/core/files/zip';
import { MAPPING_PATH } from '../../lib/core/format/mapping';
import { check, named } from '../check-fixture';
import { exportFiles } from '../releases';
import { eventsOf, HOSTS, rowsOf, TERMINAL } from './hosts';

const latin1 = (text: string): Bytes => new Uint8Array(Buffer.from(text, 'latin1'));
const unmarked = (text: string): Bytes => new Uint8Array(Buffer.from(text, 'utf16le'));
const stated = (encoding: string, bytes: Bytes): SourceFile => ({
  ...memoryFile('a.txt', bytes),
  encoding,
});

test.each([
  [latin1('id\r\n1\r\nZo\xeb\r\n'), 'line 3 is not valid UTF-8. Save the file as UTF-8, or state'],
  [latin1('id\nZo\xc3'), 'line 2 is not valid UTF-8'],
  [unmarked('id,name\n'), 'UTF-16 without a byte order mark'],
  [new Uint8Array(Buffer.from('id,name\n', 'utf16le').swap16()), 'UTF-16 without a byte order'],
  [Uint8Array.of(0xff, 0xfe, 0, 0, 0x69, 0, 0, 0), 'as UTF-32 does'],
  [unmarked('\uFEFFid\ud83d\n'), 'the text is not valid UTF-16LE'],
])('guesses no encoding, and names the cause (%#)', async (bytes, cause) => {
  await expect(readText(memoryFile('a.txt', bytes))).rejects.toThrow(cause);
});

test('reads the stated encoding, unless a byte order mark says otherwise', async () => {
  expect(await readText(stated('windows-1252', latin1('Zo\xeb \x80 \x93')))).toBe('Zoë € “');
  expect(await readText(stated('shift_jis', Uint8Array.of(0x93, 0x8c, 0x8b, 0x9e)))).toBe('東京');
  expect(await readText(stated('utf-16le', unmarked('Zoë')))).toBe('Zoë');
  expect(await readText(stated('windows-1252', utf8('\uFEFFZoë')))).toBe('Zoë');
});

test('edited text keeps its encoding where that can hold it, and always reads back', async () => {
  const { storage } = await openText(stated('windows-1252', latin1('x')));
  expect(await readAll(await storedFile('a.txt', utf8('ë €'), storage))).toEqual(
    latin1('\xeb \x80'),
  );

  const text = fc.string({ unit: fc.constantFrom(...Array.from('a\né€東я😀')) });
  const encoding = fc.constantFrom(
    'utf-8',
    'utf-16be',
    'windows-1252',
    'koi8-r',
    'shift_jis',
    'gbk',
  );
  await fc.assert(
    fc.asyncProperty(text, encoding, fc.boolean(), async (written, name, gzip) => {
      const file = await storedFile('a', utf8(written), { gzip, encoding: name, marked: false });
      expect(await readText(stated(name, await readAll(file)))).toBe(written);
    }),
    { seed: 6, numRuns: 200 },
  );
});

function stating(encoding: string, ...paths: string[]): DraftEdit {
  const files = Object.fromEntries(paths.map((path) => [path, { encoding }]));
  return { kind: 'file', path: MAPPING_PATH, text: JSON.stringify({ files }) };
}

const WESTERN = {
  'state/t.csv': latin1('id,name\n1,Zo\xeb \x80\n'),
  'tasks.jsonl': latin1('{"task_id": "T", "instruction": "Ring Zo\xeb."}\n'),
  'events.jsonl': latin1(
    '{"episode_id": "E", "task_id": "T", "seq": 1, "type": "call", "tool": "ring", "args": {"who": "Zo\xeb"}}\n',
  ),
  'policies/p.md': latin1('# Caf\xe9\n'),
};

describe.each(HOSTS)('in the $name', ({ open }) => {
  test.each(['without', 'with'])(
    'a stated encoding survives an export, %s a manifest',
    async (how) => {
      const files = how === 'with' ? await exportFiles(await open(WESTERN)) : WESTERN;
      const unstated = await open(files);
      expect(named(await check(unstated)).join()).toContain('file.unreadable');

      const mapping = stating('cp1252', ...Object.keys(WESTERN));
      const edit: DraftEdit = { kind: 'file', path: 'policies/p.md', text: '# Thé\n' };
      const release = await unstated.withDraft([mapping, edit]);
      const exported = await exportFiles(release);
      expect(exported).toMatchObject({ ...WESTERN, 'policies/p.md': latin1('# Th\xe9\n') });
      for (const isExported of [false, true]) {
        const reading = isExported ? await open(exported) : release;
        expect(await rowsOf(reading)).toEqual([{ id: 1, name: 'Zoë €' }]);
        expect(reading.tasks[0]?.value.instruction).toBe('Ring Zoë.');
        expect(reading.policies[0]?.title).toBe('Thé');
        expect(await eventsOf(reading, 'E')).toMatchObject([{ args: { who: 'Zoë' } }]);
        expect(reading.mapping.files['state/t.csv']?.encoding).toBe('windows-1252');
      }
    },
  );
});

test('an encoding that does not exist is refused by name', async () => {
  const { problems } = await TERMINAL.open(WESTERN, [stating('ansi', 'state/t.csv')]);
  expect(problems[0]?.message).toMatch(/state\/t\.csv.*encoding must be a WHATWG encoding/);
});

async function zipped(
  files: Record<string, Bytes>,
  options: Parameters<ZipWriter<Bytes>['add']>[2],
): Promise<SourceFile> {
  const writer = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  for (const [path, bytes] of Object.entries(files)) {
    await writer.add(path, new Uint8ArrayReader(bytes), options);
  }
  return memoryFile('r.zip', await writer.close());
}

test("a zip's unsupported method is named, and is no damage", async () => {
  const options = { passThrough: true, compressionMethod: 14, uncompressedSize: 3, crc32: 1 };
  const { files } = await readZip(await zipped({ 't.jsonl': utf8('xyz') }, options));
  await expect(Promise.all(files.map(readAll))).rejects.toThrow(
    /^its compression method in the zip, LZMA, is unsupported/,
  );
});

test('names in a code page are given as the cause, and unmarked UTF-8 names are read', async () => {
  const files = await exportFiles(await TERMINAL.open({ 'state/pão.jsonl': '{"id": 1}' }));
  const messages = async (encodeText: (text: string) => Bytes): Promise<string[]> => {
    const zip = await zipped(files, { useUnicodeFileNames: false, encodeText });
    const { findings } = await check(await TERMINAL.openSource(await readZip(zip)));
    return findings.map(({ message }) => message);
  };
  expect(await messages(utf8)).toEqual([]);
  const cause = expect.stringContaining('does not state the encoding of its name') as string;
  expect(await messages((name) => latin1(name.replace('ã', '\xc6')))).toEqual([cause, cause]);
});
