import { createHash } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { Draft } from '../../lib/core/draft/draft';
import { jsonLinesText } from '../../lib/core/format/json';
import { textOf, utf16, type Files } from '../files';
import { exportFiles } from '../releases';
import { eventsOf, HOSTS, problemsOf, rowsOf } from './hosts';

describe.each(HOSTS)('in the $name', ({ open }) => {
  test('each way of saving JSONL gives the same rows, and digests cover the raw bytes', async () => {
    const [first, second] = ['{"id": 1, "name": "Zoë"}', '{"id": 2, "name": "a\\nb"}'];
    const clean = `${first}\n${second}\n`;
    const files: Files = {
      'state/clean.jsonl': clean,
      'state/marked.jsonl': `\uFEFF${clean}`,
      'state/windows.ndjson': `\r\n${first}\r\n\r\n${second}`,
      'state/powershell.jsonl': utf16(`${first}\r\n${second}\r\n`),
      'state/packed.jsonl.gz': new Uint8Array(gzipSync(clean)),
      'state/array.json': `[${first},\n${second}]`,
    };
    const release = await open(files);
    expect(release.tables.names).toHaveLength(Object.keys(files).length);
    for (const name of release.tables.names) {
      expect(await rowsOf(release, name), name).toEqual([
        { id: 1, name: 'Zoë' },
        { id: 2, name: 'a\nb' },
      ]);
    }
    const manifest = JSON.parse(textOf((await exportFiles(release))['manifest.json'])) as {
      files: object[];
    };
    for (const [path, content] of Object.entries(files)) {
      const sha256 = createHash('sha256').update(content).digest('hex');
      expect(manifest.files).toContainEqual(expect.objectContaining({ path, sha256 }));
    }
  });

  test('nothing is dropped or retyped, however late a value comes', async () => {
    const text = { hex: 'AB12AB12AB12AB12AB12AB12AB12AB12', day: '03-04-2026', code: '007' };
    const early = Array.from({ length: 25_000 }, (_, id) => ({ id, mixed: 3, later: null }));
    const last = { id: 9007199254740993n, mixed: '3b', later: 'text', fresh: [1], ...text };
    const rows = await rowsOf(await open({ 'state/t.jsonl': jsonLinesText([...early, last]) }));
    expect(rows).toHaveLength(25_001);
    expect([rows[0], rows.at(-1)]).toMatchObject([{ ...early[0], fresh: null }, last]);
  });

  test('a bad line is named, the others load, and its bytes survive export', async () => {
    const text = '{"id": 1, "n": NaN}\n{"id": 2, "n\n{"id": 3} junk\n{"id": 4, "id": 5}\n{"id": 6}';
    const release = await open({ 'state/t.jsonl': text });
    expect(await rowsOf(release)).toEqual([
      { id: 1, n: NaN },
      { id: 6, n: null },
    ]);
    expect(await problemsOf(release)).toMatchObject(
      [2, 3, 4].map((line) => ({ code: 'line.invalid', file: 'state/t.jsonl', line })),
    );
    expect(textOf((await exportFiles(release))['state/t.jsonl'])).toBe(text);
  });

  test('events out of order, in episodes that interleave, are ordered by seq', async () => {
    const event = (name: string): object => ({
      episode_id: name[0],
      seq: Number(name[1]),
      type: 'message',
      text: name,
    });
    const release = await open({
      'manifest.json': '{"format": "waybill/1", "files": []}',
      'events.jsonl': ['A3', 'B2', 'A1', 'B1', 'A2']
        .map((name) => JSON.stringify(event(name)))
        .join('\n'),
    });
    const texts = async (id: string): Promise<unknown[]> =>
      (await eventsOf(release, id)).map(({ text }) => text);
    expect(await texts('A')).toEqual(['A1', 'A2', 'A3']);
    expect(await texts('B')).toEqual(['B1', 'B2']);
  });

  test('what was not edited keeps its spelling, key order and line ends', async () => {
    const kept = '{"instruction":"One.",  "task_id": "T-1", "weight": 1.50}\r\n';
    const before = '{"task_id": "T-2", "instruction": "Two."}';
    const text = before.replace('Two', 'Second');
    const policy = '---\r\nrules: {fee: 1.50}\n---\r\n# Fees\n';
    const draft: Draft = [{ kind: 'entry', path: 'tasks.jsonl', slot: 1, before, text }];
    const files = { 'tasks.jsonl': `${kept}${before}\n`, 'policies/P.md': policy };
    const exported = await exportFiles(await open(files, draft));
    expect(textOf(exported['tasks.jsonl'])).toBe(`${kept}${text}\n`);
    expect(textOf(exported['policies/P.md'])).toBe(policy);
  });
});
