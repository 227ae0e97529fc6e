import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { check, named, plantedFiles, soundFiles } from '../../../test/check-fixture';
import { Editing, textsOf } from '../../../test/editing';
import { textOf } from '../../../test/files';
import { looseFixture } from '../../../test/loose-fixture';
import { exportFiles, openFiles } from '../../../test/releases';
import { tauFixture } from '../../../test/tau-fixture';
import { utf8 } from '../bytes';
import { omit } from '../collections';
import { patchedFile } from '../draft/patched-file';
import { memoryFile, readAll } from '../files/source';
import { jsonLinesText } from '../format/json';
import { carryOver } from './carry-over';
import { entryChange } from './entry-changes';
import { referencesTo } from './references';
import { entryAt } from './subjects';

const lines = (...texts: string[]): string => `${texts.join('\n')}\n`;
const withoutManifest = (files: Record<string, string>): Record<string, string> =>
  omit(files, ['manifest.json']);

/** The same word is a task's id, a tool's name, a row's key and a part of the wording. */
const TRICKY = {
  'tasks.jsonl': lines(
    '{"task_id":"go", "instruction": "Call go.", "n": 1.50, "policies": ["P","Q"], "forbidden": [{"tool": "go"}], ' +
      '"events": [{"step": 1, "tool": "g\\u006f", "fault": "drop_response"}], ' +
      '"reference": {"calls": [{"tool": "go", "args": {"tool": "go", "task_id": "go"}}]}}',
    '{"task_id": "other", "instruction": "é", "policies": ["Q"]}',
    '{"task_id": "cut", "instr',
  ),
  'tools.json': '[\n\t{\n\t\t"name": "go",\n\t\t"description": "go"\n\t}\n]',
  'policies/P.md': '\uFEFF---\r\nid: P # kept\r\n---\r\nP applies.\r\n',
  'policies/Q.md': "---\noverrides:\n  - 'P'\n---\n",
  'episodes.jsonl': lines('{"episode_id": "go", "task_id": "go"}'),
  'events.jsonl': lines(
    '{"episode_id": "go", "seq": 1, "type": "call", "text": "é", "tool": "go", "result": {"tool": "go"}}',
  ),
  'waivers.jsonl': jsonLinesText(
    ['task.leak', 'tool.unguarded', 'episode.verdict'].map((code) => ({
      code,
      subject: 'go',
      reason: 'go',
    })),
  ),
  'manifest.json': '{"format": "waybill/1", "files": []}',
};

function replaced(
  files: Record<string, string>,
  edits: Record<string, [string, string][]>,
): Record<string, string> {
  const result = withoutManifest(textsOf(files));
  for (const [path, pairs] of Object.entries(edits)) {
    result[path] = pairs.reduce((text, [from, to]) => text.replace(from, to), result[path] ?? '');
  }
  return result;
}

describe('a rename changes each reference, and no other byte', () => {
  test('of a task', async () => {
    const editing = await Editing.open(TRICKY);
    await editing.do('renameItem', { subject: 'task', id: 'go', to: 'T "1"' });
    const id = '"T \\"1\\""';
    expect(withoutManifest(await editing.exported())).toEqual(
      replaced(TRICKY, {
        'tasks.jsonl': [['"task_id":"go"', `"task_id":${id}`]],
        'episodes.jsonl': [['"task_id": "go"', `"task_id": ${id}`]],
        'waivers.jsonl': [['leak","subject":"go"', `leak","subject":${id}`]],
      }),
    );
    expect((await editing.release.episodes()).summaries.get('go')?.taskId).toBe('T "1"');
  });

  test('of a tool', async () => {
    const editing = await Editing.open(TRICKY);
    const { groups, inProse } = await referencesTo(editing.inspection, {
      subject: 'tool',
      id: 'go',
    });
    expect(groups.map(({ file, count, places }) => [file, count, places[0]?.fields])).toEqual([
      ['tasks.jsonl', 1, ['forbidden.tool', 'events.tool', 'reference.calls.tool']],
      ['waivers.jsonl', 1, ['subject']],
      ['events.jsonl', 1, ['tool']],
    ]);
    expect(inProse).toContainEqual({ subject: 'task', id: 'go' });

    await editing.do('renameItem', { subject: 'tool', id: 'go', to: 'run' });
    expect(withoutManifest(await editing.exported())).toEqual(
      replaced(TRICKY, {
        'tasks.jsonl': [
          ['[{"tool": "go"}]', '[{"tool": "run"}]'],
          ['"g\\u006f"', '"run"'],
          ['"go", "args"', '"run", "args"'],
        ],
        'tools.json': [['"name": "go"', '"name": "run"']],
        'events.jsonl': [['"go", "result"', '"run", "result"']],
        'waivers.jsonl': [['unguarded","subject":"go"', 'unguarded","subject":"run"']],
      }),
    );
  });

  test('of a policy, whose file moves and keeps its mark and line ends', async () => {
    const editing = await Editing.open(TRICKY);
    await editing.do('renameItem', { subject: 'policy', id: 'P', to: 'true' });
    const files = await exportFiles(editing.release);
    expect(files['policies/P.md']).toBeUndefined();
    expect(files['policies/true.md']).toEqual(
      utf8(TRICKY['policies/P.md'].replace('id: P', 'id: "true"')),
    );
    expect(textOf(files['policies/Q.md'])).toBe("---\noverrides:\n  - 'true'\n---\n");
    expect(textOf(files['tasks.jsonl'])).toBe(TRICKY['tasks.jsonl'].replace('"P"', '"true"'));
    expect(await editing.changes()).toEqual(['renamed policy true']);
  });

  test('in a gzipped log', async () => {
    const editing = await Editing.open({
      ...TRICKY,
      'events.jsonl': new Uint8Array(gzipSync(TRICKY['events.jsonl'])),
    });
    await editing.do('renameItem', { subject: 'tool', id: 'go', to: 'run' });
    const { 'events.jsonl': events = '' } = await exportFiles(editing.release);
    expect(gunzipSync(events).toString()).toBe(
      TRICKY['events.jsonl'].replace('"go", "res', '"run", "res'),
    );
  });
});

test('the sample stays sound under new names, in the draft and once exported', async () => {
  const editing = await Editing.open(await plantedFiles((planter) => planter));
  await editing.do('renameItem', { subject: 'tool', id: 'dispatch_hire', to: 'send' });
  await editing.do('renameItem', { subject: 'task', id: 'TASK-02', to: 'STALE' });
  await editing.do('renameItem', { subject: 'policy', id: 'POL-DISPATCH', to: 'POL-SEND' });
  const files = await editing.exported();
  expect(Object.values(files).join()).not.toMatch(/"(dispatch_hire|TASK-02|POL-DISPATCH)"/);
  for (const release of [editing.release, await openFiles(files)]) {
    const report = await check(release);
    expect(named(report)).toEqual([]);
    expect(report.unchecked.map(({ code }) => code)).not.toContain('episode.contract');
  }
});

test('a rename and an edit of the same task are reverted each alone, in either order', async () => {
  for (const order of [
    ['renamed policy POL-SEND', 'changed task TASK-01'],
    ['changed task TASK-01', 'renamed policy POL-SEND'],
  ]) {
    const editing = await Editing.open(await soundFiles());
    const item = entryAt(editing.release, { subject: 'task', id: 'TASK-01' });
    await editing.apply(entryChange(item, item.text.replace('driver', 'courier')));
    await editing.do('renameItem', { subject: 'policy', id: 'POL-DISPATCH', to: 'POL-SEND' });

    const [first = '', second = ''] = order;
    await editing.revert(first);
    const task = editing.release.task('TASK-01')?.value;
    const isRenamed = second.startsWith('renamed');
    expect(task?.policies).toContain(isRenamed ? 'POL-SEND' : 'POL-DISPATCH');
    expect(task?.instruction).toContain(isRenamed ? 'driver' : 'courier');
    expect(await editing.changes()).toEqual([second]);
    await editing.revert(second);
    expect(editing.release.draft).toEqual([]);
  }
});

test('two ids can be swapped, and a taken or unusable id is refused', async () => {
  const editing = await Editing.open(TRICKY);
  const rename = (id: string, to: string): Promise<void> =>
    editing.do('renameItem', { subject: 'policy', id, to });
  await expect(rename('P', 'Q')).rejects.toThrow('already a policy "Q"');
  await expect(rename('P', 'q')).rejects.toThrow('already has the file policies/Q.md');
  await expect(rename('P', '../P')).rejects.toThrow('It names a file');
  await rename('P', 'X');
  await rename('Q', 'P');
  await rename('X', 'Q');
  expect(editing.release.task('go')?.value.policies).toEqual(['Q', 'P']);
  expect(editing.release.policies.map(({ id, overrides }) => [id, overrides])).toEqual([
    ['P', ['Q']],
    ['Q', []],
  ]);
  await expect(editing.revert('renamed policy Q')).rejects.toThrow('has since become "P"');
});

test('of two tasks with one id, only the chosen one is renamed', async () => {
  const task = '{"task_id": "go", "instruction": ""}';
  const editing = await Editing.open({ ...TRICKY, 'tasks.jsonl': lines(task, task) });
  await editing.do('renameItem', { subject: 'task', id: 'go', nth: 1, to: 'second' });
  const files = await editing.exported();
  expect(files['tasks.jsonl']).toBe(lines(task, task.replace('go', 'second')));
  expect(files['episodes.jsonl']).toBe(TRICKY['episodes.jsonl']);
});

test('another tool’s release is renamed under its own field names, and numbers stay numbers', async () => {
  const opened = await looseFixture();
  const editing = await Editing.open(opened);
  await editing.do('renameItem', { subject: 'task', id: '1', to: '7' });
  await editing.do('renameItem', { subject: 'policy', id: 'delivery', to: 'notes' });
  const files = await exportFiles(editing.release);
  expect(textOf(files['cases.jsonl'])).toBe(
    textOf(opened['cases.jsonl']).replace('"id":1', '"id":7').replace('delivery.md', 'notes.md'),
  );
  expect(textOf(files['trace.jsonl'])).toBe(
    textOf(opened['trace.jsonl']).replaceAll('"task":1', '"task":7'),
  );
  const reopened = await openFiles(files);
  expect(reopened.policies.map(({ path }) => path)).toEqual(['rules/notes.md']);
  expect((await reopened.episodes()).summaries.get('R1')?.taskId).toBe('7');
});

test('where runs are named by their task, what names a run follows it', async () => {
  const editing = await Editing.open({
    'tasks.jsonl': lines('{"id": "T1", "prompt": "Go."}'),
    'log.jsonl': lines('{"task": "T1", "trial": 0, "action": "go", "args": {}}'),
    'waivers.jsonl': lines('{"code": "episode.verdict", "subject": "T1/0", "reason": "Known."}'),
  });
  await editing.do('renameItem', { subject: 'task', id: 'T1', to: 'T2' });
  expect([...(await editing.release.episodes()).summaries.keys()]).toEqual(['T2/0']);
  expect(editing.release.waivers[0]?.value.subject).toBe('T2/0');
});

test('a tau2 import has the same findings under new names', async () => {
  const editing = await Editing.open(tauFixture());
  const before = (await check(editing.release)).findings.map(({ code }) => code);
  const tool = editing.release.tools.find(({ value }) => value.writes)?.value.name ?? '';
  await editing.do('renameItem', { subject: 'tool', id: tool, to: 'get_renamed' });
  await editing.do('renameItem', { subject: 'task', id: '1', to: 'first' });
  await editing.do('renameItem', {
    subject: 'policy',
    id: editing.release.policies[0]?.id ?? '',
    to: 'desk',
  });
  const reopened = await openFiles(await exportFiles(editing.release));
  expect((await check(reopened)).findings.map(({ code }) => code)).toEqual(before);
  expect(reopened.task('first')?.value.policies).toEqual(['desk']);
  expect(reopened.tools.find(({ value }) => value.name === 'get_renamed')?.value.writes).toBe(true);
  expect((await reopened.episodes()).summaries.get('demo-model-task1-trial0')?.taskId).toBe(
    'first',
  );
});

test('a patched file gives the same bytes whole, in chunks and in slices', async () => {
  const piece = fc.record({
    kept: fc.stringMatching(/^[a-c]{0,4}$/),
    old: fc.stringMatching(/^[x-z]{1,4}$/),
    now: fc.stringMatching(/^[0-9]{1,6}$/),
  });
  const cases = fc.tuple(
    fc.array(piece, { minLength: 1 }),
    fc.boolean(),
    fc.integer({ min: 1, max: 9 }),
    fc.nat(40),
    fc.nat(40),
  );
  await fc.assert(
    fc.asyncProperty(cases, async ([pieces, isMarked, chunkSize, start, length]) => {
      let offset = 0;
      const patches = pieces.map(({ kept, old, now }) => {
        offset += kept.length + old.length;
        return { start: offset - old.length, end: offset, bytes: utf8(now) };
      });
      const bytesWith = (part: 'old' | 'now'): Uint8Array<ArrayBuffer> =>
        utf8(`${isMarked ? '\uFEFF' : ''}${pieces.map((one) => one.kept + one[part]).join('')}end`);
      const [old, wanted] = [bytesWith('old'), bytesWith('now')];
      async function* chunks(): AsyncGenerator<Uint8Array<ArrayBuffer>> {
        for (let at = 0; at < old.length; at += chunkSize)
          yield await Promise.resolve(old.slice(at, at + chunkSize));
      }
      const file = await patchedFile({ ...memoryFile('a.jsonl', old), chunks }, patches);
      expect([file.size, await readAll(file)]).toEqual([wanted.length, wanted]);
      expect(await file.slice(start, start + length)).toEqual(wanted.slice(start, start + length));
    }),
    { seed: 11, numRuns: 300 },
  );
});

test('a declared tool still writes under its new name, where a carried mapping says that it does', async () => {
  const editing = await Editing.open({
    'manifest.json': TRICKY['manifest.json'],
    'tools.json': '[{"name": "get_paid", "parameters": {}}]',
    'waybill.map.json': '{"tools": {"writes": {"get_paid": true}}}',
  });
  await editing.do('renameItem', { subject: 'tool', id: 'get_paid', to: 'get_money' });
  for (const { tools } of [editing.release, await openFiles(await editing.exported())]) {
    expect(tools[0]?.value).toMatchObject({ name: 'get_money', writes: true });
  }
});

test('a policy’s rename is carried to changed files whole, or not at all', async () => {
  const editing = await Editing.open(TRICKY);
  await editing.do('renameItem', { subject: 'policy', id: 'P', to: 'X' });
  const { draft } = editing.release;
  const carriedTo = async (changed: Record<string, string>): Promise<number> =>
    (await carryOver((await Editing.open({ ...TRICKY, ...changed })).inspection, { draft })).fitting
      .length;
  expect(await carriedTo({ 'episodes.jsonl': '' })).toBe(draft.length);
  expect(await carriedTo({ 'policies/P.md': 'Another text.' })).toBe(0);
});
