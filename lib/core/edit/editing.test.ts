import { describe, expect, test } from 'vitest';
import { check, named, plantedFiles, soundFiles } from '../../../test/check-fixture';
import { Editing, textsOf } from '../../../test/editing';
import { looseFixture } from '../../../test/loose-fixture';
import { exportFiles, openFiles, openShared } from '../../../test/releases';
import { hasSharedData, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import { tauFixture } from '../../../test/tau-fixture';
import { draftEditSchema, SUBJECTS } from '../draft/draft';
import { setJsonAt } from '../format/edit-json';
import { indentJson } from '../format/layout-json';
import { changeTexts, listChanges } from './changes/changes';
import { entryChange } from './entry-changes';
import { editorText } from './entry-layout';
import { tryInvariant } from './invariant-changes';
import { policyDisagreements } from './policy-use';
import { referencesTo } from './references';
import { entryAt, idsOf, nextId } from './subjects';

/** The lines that differ, in files that have as many lines as before. The manifest always differs. */
function changedLines(before: Record<string, string>, after: Record<string, string>): string[] {
  expect(Object.keys(after).sort()).toEqual(
    Object.keys(before)
      .filter((path) => !path.endsWith('.sig'))
      .sort(),
  );
  return Object.entries(after).flatMap(([path, text]) => {
    if (path === 'manifest.json') return [];
    const [old, now] = [before[path]?.split('\n') ?? [], text.split('\n')];
    expect(now).toHaveLength(old.length);
    return now.flatMap((line, index) => (line === old[index] ? [] : [`${path}:${index + 1}`]));
  });
}

async function editTask(editing: Editing, id: string): Promise<string[]> {
  const before = await editing.exported();
  const item = entryAt(editing.release, { subject: 'task', id });
  await editing.apply(
    entryChange(item, setJsonAt(indentJson(item.text), ['instruction'], 'Wait.')),
  );
  return changedLines(before, await editing.exported());
}

describe('editing one task changes one line', () => {
  test('in the sample', async () => {
    expect(await editTask(await Editing.open(await soundFiles()), 'TASK-02')).toEqual([
      'tasks.jsonl:2',
    ]);
  });

  test.skipIf(!hasSharedData)(
    `in a release that another program wrote (${WITHOUT_SHARED_DATA})`,
    async () => {
      const editing = new Editing(await openShared('examples/handover'));
      expect(await editTask(editing, 'TASK-0005')).toEqual(['tasks.jsonl:5']);
    },
  );

  test('in an indented list, whatever the layout in the editor', async () => {
    const tasks = [
      { task_id: 'A', instruction: 'Go.', tags: ['x', 'y'] },
      { task_id: 'B', instruction: 'Stop.' },
    ];
    const editing = await Editing.open({
      'tasks.json': JSON.stringify(tasks, null, 4).replaceAll('\n', '\r\n'),
    });
    expect(await editTask(editing, 'A')).toEqual(['tasks.json:4']);
  });
});

test('a contract keeps its layout when a member is added', async () => {
  const tools = '[\n\t{\n\t\t"name": "a",\n\t\t"returns": [ "x" ]\n\t}\n]\n';
  const editing = await Editing.open({ 'tools.json': tools, 'tasks.jsonl': '' });
  const item = entryAt(editing.release, { subject: 'tool', id: 'a' });
  await editing.apply(
    entryChange(item, editorText(item.text).replace('"a",', '"a",\n\t"description": "New",')),
  );
  await editing.do('duplicateItem', { subject: 'tool', id: 'a', to: 'b' });
  const entry = '\t{\n\t\t"name": "a",\n\t\t"description": "New",\n\t\t"returns": [ "x" ]\n\t}';
  expect((await editing.exported())['tools.json']).toBe(
    `[\n${entry},\n${entry.replace('"a"', '"b"')}\n]\n`,
  );
});

describe.each([
  ['the sample', soundFiles],
  ['another tool’s release', looseFixture],
  ['a tau2 domain', () => Promise.resolve(tauFixture())],
  ['a lone table', () => Promise.resolve({ 'parts.csv': 'part_id,name\nP1,Bolt\n' })],
])('in %s', (_name, filesOf) => {
  test('items are created, duplicated and deleted, and read the same once exported', async () => {
    const editing = await Editing.open(await filesOf());
    const opened = SUBJECTS.map((subject) => idsOf(editing.release, subject));
    for (const subject of SUBJECTS) {
      await editing.do('createItem', { subject, id: 'one' });
      await editing.do('duplicateItem', { subject, id: 'one', to: 'two' });
      await editing.do('duplicateItem', { subject, id: 'two', to: 'gone' });
      await editing.do('deleteItem', { subject, id: 'gone' });
      await editing.do('renameItem', { subject, id: 'two', to: 'three' });
    }
    expect((await editing.changes()).sort()).toEqual(
      SUBJECTS.flatMap((subject) => [`added ${subject} one`, `added ${subject} three`]).sort(),
    );
    const files = await exportFiles(editing.release);
    const reopened = await openFiles(files);
    expect(SUBJECTS.map((subject) => idsOf(reopened, subject).sort())).toEqual(
      opened.map((ids) => [...ids, 'one', 'three'].sort()),
    );
    expect(JSON.parse(textsOf(files)['tools.json'] ?? '')).toHaveLength(reopened.tools.length);
    expect(named(await check(reopened)).join()).not.toMatch(/(file|line)\.(?!note)|tool\.invalid/);
  });

  test('a table’s settings and an invariant are written to the manifest, and reverted', async () => {
    const editing = await Editing.open(await filesOf());
    const [table = ''] = editing.release.tables.names;
    const column = (await editing.release.tables.get(table)).columns.at(-1)?.name ?? '';
    await editing.do('editTable', { table, changes: { hidden: [column] } });
    await editing.do('editInvariant', {
      invariant: { id: 'empty', sql: `SELECT * FROM ${table}` },
    });
    expect(await editing.changes()).toEqual([`changed table ${table}`, 'added invariant empty']);

    const again = await Editing.open(await exportFiles(editing.release));
    expect(again.release.manifest?.value.tables).toMatchObject({ [table]: { hidden: [column] } });
    expect(again.release.tables.spec(table).hidden).toEqual([column]);
    expect(named(await check(again.release))).toContain('table.invariant empty');
    // An exported release may now carry a mapping, which must not outvote the next edit.
    await again.do('editTable', { table, changes: { hidden: true } });
    const last = await openFiles(await exportFiles(again.release));
    expect(last.tables.spec(table).hidden).toBe(true);

    for (const one of [editing, again]) {
      for (const change of await one.changes()) await one.revert(change);
      expect(one.release.draft).toEqual([]);
    }
  });
});

test('a new task has the release’s own field names', async () => {
  const editing = await Editing.open(await looseFixture());
  await editing.do('createItem', { subject: 'task', id: '2' });
  expect(editing.release.task('2')?.text).toBe(
    '{"id":2,"prompt":"","snapshot":"morning","policy":"rules/delivery.md"}',
  );
});

test('deleting leaves what refers to the item, and the checks report it', async () => {
  const editing = await Editing.open(await plantedFiles((planter) => planter));
  const address = { subject: 'policy', id: 'POL-KEY-ACCOUNTS' } as const;
  const [tasks] = (await referencesTo(editing.inspection, address)).groups;
  await editing.do('deleteItem', address);
  expect(await editing.changes()).toEqual(['deleted policy POL-KEY-ACCOUNTS']);
  expect(named(await check(editing.release))).toContain(
    `task.unknown-ref ${tasks?.places[0]?.id ?? ''}`,
  );
});

test('an invariant is edited in its place, and its waiver follows its id', async () => {
  const invariants = [
    { id: 'a', sql: 'SELECT 1', owner: 'ops' },
    'faulty',
    { id: 'b', sql: 'SELECT 2' },
  ];
  const editing = await Editing.open({
    'manifest.json': JSON.stringify({ format: 'waybill/1', files: [], invariants }),
    'waivers.jsonl': '{"code": "table.invariant", "subject": "a", "reason": "Known."}\n',
  });
  await editing.do('editInvariant', { replacing: 'a', invariant: { id: 'c', sql: 'SELECT 3' } });
  await editing.do('editInvariant', { replacing: 'b', invariant: null });
  await editing.do('editInvariant', { invariant: { id: 'a', sql: 'SELECT 4' } });
  const files = await editing.exported();
  expect(JSON.parse(files['manifest.json'] ?? '')).toMatchObject({
    invariants: [
      { id: 'c', sql: 'SELECT 3', owner: 'ops' },
      'faulty',
      { id: 'a', sql: 'SELECT 4' },
    ],
  });
  expect(files['waivers.jsonl']).toContain('"subject": "c"');
  expect(await tryInvariant(editing.inspection, { sql: 'SELECT 1 WHERE false' })).toEqual([]);
  expect(await tryInvariant(editing.inspection, { sql: 'SELECT 1 AS n' })).toEqual([
    '1 row breaks it, such as n = 1.',
  ]);
});

test('edits as earlier versions stored them still apply, and are listed', async () => {
  const task = '{"task_id": "A", "instruction": "Go."}';
  const stored = [
    { kind: 'entry', path: 'tasks.jsonl', slot: 0, before: task, text: task.replace('Go', 'Run') },
    { kind: 'file', path: 'policies/P.md', before: 'Old.', text: 'New.' },
    { kind: 'file', path: 'waybill.map.json', text: '{"tools": {"writes": {"go": true}}}' },
    { kind: 'invariant', path: 'manifest.json', id: 'i', text: '{"id":"i","sql":"SELECT 1"}' },
  ].map((edit) => draftEditSchema.parse(edit));
  const editing = new Editing(
    await openFiles({ 'tasks.jsonl': task, 'policies/P.md': 'Old.' }, stored),
  );
  expect(await editing.changes()).toEqual([
    'changed task A',
    'changed policy P',
    'added invariant i',
    'changed mapping Mapping',
  ]);
  const [, policy] = await listChanges(editing.inspection);
  expect(await changeTexts(editing.inspection, { key: policy?.key ?? '' })).toEqual({
    before: 'Old.',
    after: 'New.',
  });
});

test('a policy’s conflicts are told from what an override settles', async () => {
  const task = (id: string, ...policies: string[]): string =>
    JSON.stringify({ task_id: id, instruction: '', policies });
  const editing = await Editing.open({
    'tasks.jsonl': [
      task('1', 'A', 'B'),
      task('2', 'A', 'C'),
      task('3', 'A', 'C'),
      task('4', 'A'),
    ].join('\n'),
    'policies/A.md': '---\nrules: {limit: 1, days: 5}\n---\n',
    'policies/B.md': '---\nrules: {limit: 2}\noverrides: A\n---\n',
    'policies/C.md': '---\nrules: {limit: 3, days: 5}\n---\n',
  });
  expect(policyDisagreements(editing.inspection, { id: 'A' })).toMatchObject([
    { rule: 'limit', winner: 'C', isSettled: false, tasks: ['2', '3'] },
    { rule: 'limit', winner: 'B', isSettled: true, tasks: ['1'] },
  ]);
});

test.each([
  ['TASK-0009', 'TASK-0011'],
  ['7', '8'],
  ['get_hire', 'get_hire_copy'],
  ['POL', 'POL-copy2'],
])('the id offered after %s is %s', (like, offered) => {
  expect(nextId(like, [like, 'TASK-0010', 'POL-copy'])).toBe(offered);
});
