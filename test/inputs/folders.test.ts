import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { diskSource } from '../../lib/node/disk-source';
import { check, named } from '../check-fixture';
import { scratchFolder, waybill } from '../command';
import { parquet, writeFiles } from '../files';
import { exportFiles } from '../releases';
import { eventsOf, HOSTS, problemsOf, rowsOf, TERMINAL } from './hosts';

const TASK = '{"task_id": "T-1", "instruction": "Sweep the yard."}\n';
const EVENT = '{"episode_id": "E", "seq": 1, "type": "call", "tool": "sweep", "args": {}}\n';
const LFS_POINTER = 'version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 9\n';

describe.each(HOSTS)('in the $name', ({ open, openSource }) => {
  test('the release is found in its wrapper, whatever the case of its extensions', async () => {
    const debris = ['.DS_Store', '._tasks.jsonl', 'state/Thumbs.db'];
    const release = await open({
      'out\\pilot\\TASKS.JSONL': TASK,
      'out/pilot/state/t.PARQUET': await parquet('SELECT 1 AS id'),
      'out/pilot/policies/P.MD': '# Rule',
      'out/pilot/.git/HEAD': '',
      '__MACOSX/out/._pilot': '',
      ...Object.fromEntries(debris.map((path) => [`out/pilot/${path}`, 'x'])),
    });
    expect([release.name, release.tasks.length, release.policies[0]?.id]).toEqual([
      'pilot',
      1,
      'P',
    ]);
    expect(await rowsOf(release)).toEqual([{ id: 1 }]);
    expect(release.opened.skipped.map(({ path }) => path)).toEqual(['.git', '__MACOSX', ...debris]);
  });

  test('each file is its own, and its path is never a glob or SQL', async () => {
    const names = ["team's [v2]*", "team's vx", '2026', 'cafe\u0301', 'https:%2F%2Fx?y'];
    const folder = writeFiles(scratchFolder(), {
      'events.jsonl': EVENT,
      'events.jsonl.bak': EVENT,
    });
    for (const [id, name] of names.entries()) {
      writeFiles(folder, { [`state/${name}.parquet`]: await parquet(`SELECT ${id} AS id`) });
    }
    const release = await openSource(await diskSource(folder));
    for (const [id, name] of names.entries()) {
      expect(await rowsOf(release, name.normalize('NFC')), name).toEqual([{ id }]);
    }
    expect(await eventsOf(release, 'E')).toHaveLength(1);
  });

  test('a name that macOS has decomposed still matches the manifest', async () => {
    const { 'state/café.jsonl': table = '', ...rest } = await exportFiles(
      await open({ 'state/café.jsonl': '{"id": 1}' }),
    );
    const release = await open({ ...rest, 'state/cafe\u0301.jsonl': table });
    expect(named(await check(release))).toEqual([]);
    expect(await rowsOf(release, 'café')).toEqual([{ id: 1 }]);
  });

  test('an LFS pointer and line ends converted by git are named as the cause', async () => {
    const sound = await exportFiles(
      await open({ 'tasks.jsonl': TASK, 'state/t.parquet': await parquet('SELECT 1 AS id') }),
    );
    const release = await open({
      ...sound,
      'tasks.jsonl': TASK.replace('\n', '\r\n'),
      'state/t.parquet': LFS_POINTER,
    });
    const said = (await check(release)).findings.map((one) => `${one.subject}: ${one.message}`);
    expect(said).toContainEqual(expect.stringMatching(/^state\/t.parquet: .*Git LFS pointer/));
    expect(said).toContainEqual(expect.stringMatching(/^tasks.jsonl: .*line ends/i));
  });

  test('a manifest’s path that leads outside, or comes twice, is refused by name', async () => {
    const paths = ['../outside.jsonl', '/outside.jsonl', 'tasks.jsonl', 'tasks.jsonl'];
    const files = paths.map((path) => ({ path, kind: 'tasks' }));
    const folder = writeFiles(scratchFolder(), {
      'outside.jsonl': TASK.replace('T-1', 'T-2'),
      'pilot/tasks.jsonl': TASK,
      'pilot/manifest.json': JSON.stringify({ format: 'waybill/1', files }),
    });
    symlinkSync(join(folder, 'outside.jsonl'), join(folder, 'pilot/linked.jsonl'));
    const release = await openSource(await diskSource(join(folder, 'pilot')));
    expect(release.tasks.map(({ value }) => value.task_id)).toEqual(['T-1']);
    const said = (await check(release)).findings.map((one) => `${one.subject}: ${one.message}`);
    expect(said).toEqual(
      expect.arrayContaining([
        expect.stringMatching(/^\.\.\/outside.jsonl: .*leads outside/),
        expect.stringMatching(/^\/outside.jsonl: .*absolute path/),
        expect.stringMatching(/^tasks.jsonl: .*more than once/),
        expect.stringMatching(/^linked.jsonl: .*symbolic link/),
      ]),
    );
  });

  test('a file that changes on disk after opening gets a message, and is not exported', async () => {
    const folder = writeFiles(scratchFolder(), {
      'manifest.json': '{"format": "waybill/1", "files": [], "tables": {"t": {"key": "id"}}}',
      'state/t.jsonl': '{"id": 1}',
    });
    const release = await openSource(await diskSource(folder));
    writeFileSync(join(folder, 'state/t.jsonl'), '{"id": 22}');
    expect((await problemsOf(release))[0]?.message).toContain('changed on disk');
    await expect(exportFiles(release)).rejects.toThrow(/state\/t.jsonl.*changed on disk/);
  });

  test('a count or digest that cannot be one is named, and the rest opens', async () => {
    const files = [{ path: 'tasks.jsonl', kind: 'tasks', rows: 'n/a', bytes: null, sha256: 7 }];
    const manifest = JSON.stringify({ format: 'waybill/1', files });
    const release = await open({ 'manifest.json': manifest, 'tasks.jsonl': TASK });
    expect(release.problems.map(({ message }) => message)).toEqual([
      expect.stringContaining('tasks.jsonl: rows must be a count, not "n/a"'),
      expect.stringContaining('tasks.jsonl: sha256 must be a digest, not 7'),
    ]);
    expect(release.tasks).toHaveLength(1);
  });

  test('a newer format is refused as such', async () => {
    await expect(open({ 'manifest.json': '{"format": "waybill/2"}' })).rejects.toThrow(
      'Made by a newer Waybill',
    );
  });
});

test.each([
  ['pilot.tar.gz', 'pilot.tar.gz is not read. Unpack it first'],
  ['orders.xlsx', 'orders.xlsx is not read. Save each sheet as CSV'],
])('%s is refused with what to do', async (path, advice) => {
  await expect(TERMINAL.open({ [path]: 'x' })).rejects.toThrow(advice);
});

test('an export writes nothing outside its own folder, whatever the manifest lists', () => {
  const folder = writeFiles(scratchFolder(), {
    'in/pilot/tasks.jsonl': TASK,
    'in/secret.txt': 'not part of it',
    'in/pilot/manifest.json': '{"format": "waybill/1", "files": [{"path": "../secret.txt"}]}',
  });
  waybill(['export', 'in/pilot', '--out', 'sent', '--no-check'], { cwd: folder });
  expect(readdirSync(folder)).toEqual(['in', 'sent']);
  expect(readdirSync(join(folder, 'sent'))).toEqual(['manifest.json', 'tasks.jsonl']);
});
