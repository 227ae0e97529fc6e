import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { check, named } from '../../../test/check-fixture';
import { textOf, type Files } from '../../../test/files';
import { looseFixture } from '../../../test/loose-fixture';
import { inspectionOf, sqlOf } from '../../../test/connection';
import { openFiles } from '../../../test/releases';
import { runAudit } from '../audit/audit';
import { omit } from '../collections';
import { readAll, type SourceFile } from '../files/source';
import { jsonLinesText, stringifyJson, type JsonObject } from '../format/json';
import type { Release } from '../release/release';
import { sealRelease, type Sealing } from './seal';
import { starterFiles } from './starter';

async function asFiles(files: SourceFile[]): Promise<Files> {
  const entries = files.map(async (file) => [file.path, await readAll(file)] as const);
  return Object.fromEntries(await Promise.all(entries));
}

async function seal(files: Files): Promise<Sealing & { after: Files }> {
  const sealing = await sealRelease(inspectionOf(await openFiles(files)));
  const left = sealing.keptSignature ? omit(files, ['manifest.json.sig']) : files;
  return { ...sealing, after: { ...left, ...(await asFiles(sealing.writes)) } };
}

const manifestIn = (files: Files): JsonObject =>
  JSON.parse(textOf(files['manifest.json'])) as JsonObject;
const tasksOf = ({ tasks }: Release): unknown =>
  JSON.parse(stringifyJson(tasks.map(({ value }) => value)));

const STARTER = await asFiles(await starterFiles('shop'));
const BARE = omit(STARTER, ['manifest.json']);
const EDITED = {
  ...STARTER,
  'state/refunds.csv': `${textOf(STARTER['state/refunds.csv'])}R-2,O-1003,5,USD\n`,
};

test('the starter audits clean, and is sealed already', async () => {
  const release = await openFiles(STARTER);
  const report = await runAudit(release, { sql: sqlOf(release) });
  expect(named(report)).toEqual([]);
  expect(report.ok).toBe(true);
  expect((await sealRelease(inspectionOf(release))).writes).toEqual([]);
});

test('edits are listed, settings stay as written, and a second seal changes nothing', async () => {
  const settings = { parent: 'r-1', seed: 7, 'x-owner': ['me'] };
  const manifest = { ...manifestIn(STARTER), ...settings };
  const files = {
    ...omit(EDITED, ['README.md']),
    'state/notes.csv': 'note_id,order_id\nN-1,O-1001\n',
    'manifest.json': JSON.stringify(manifest),
  };
  const { after, ...sealing } = await seal(files);
  expect(sealing).toMatchObject({
    added: ['state/notes.csv'],
    changed: ['state/refunds.csv'],
    removed: ['README.md'],
  });
  expect(sealing.writes.map(({ path }) => path)).toEqual(['manifest.json']);
  expect(manifestIn(after)).toMatchObject(omit(manifest, ['files', 'release_id']));
  expect(manifestIn(after)).toMatchObject({ tables: { notes: { key: 'note_id' } } });
  expect(named(await check(await openFiles(after)))).toEqual([]);
  expect((await seal(after)).writes).toEqual([]);
});

const NOTES = [{ note_id: 'N-1', order_id: 'O-1001' }];
const RUNS = [{ episode_id: 'E-1', task_id: 'T-1' }];
const SAID = [{ episode_id: 'E-1', seq: 1, type: 'message', actor: 'agent', text: 'Hello' }];

test.each<[string, (rows: JsonObject[]) => Files[string]]>([
  ['jsonl', jsonLinesText],
  ['ndjson', jsonLinesText],
  ['jsonl.gz', (rows) => new Uint8Array(gzipSync(jsonLinesText(rows)))],
  ['json', (rows) => JSON.stringify(rows, null, 2)],
])('files that are added at usual paths as .%s are sealed in their roles', async (ending, save) => {
  const { after } = await seal({
    ...STARTER,
    [`state/notes.${ending}`]: save(NOTES),
    [`episodes.${ending}`]: save(RUNS),
    [`events/new.${ending}`]: save(SAID),
  });
  expect(manifestIn(after).files).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ path: `state/notes.${ending}`, table: 'notes', rows: 1 }),
      expect.objectContaining({ path: `episodes.${ending}`, kind: 'episodes', rows: 1 }),
      expect.objectContaining({ path: `events/new.${ending}`, kind: 'events', rows: 1 }),
    ]),
  );
  expect(named(await check(await openFiles(after)))).not.toContainEqual(
    expect.stringMatching(/^file\./),
  );
});

test.each<[string, Files[string], string]>([
  ['state/notes.tsv', 'note_id\torder_id\nN-1\tO-1001\n', 'table'],
  ['state/refunds.json', JSON.stringify(NOTES), 'unread'],
  ['state/db.json', JSON.stringify({ notes: NOTES, runs: RUNS }), 'unread'],
  ['events/new.csv', 'episode_id,seq\nE-1,1\n', 'unread'],
  ['events/cut.json.gz', new Uint8Array(gzipSync(JSON.stringify(SAID))).slice(0, 14), 'events'],
  ['extra/notes.jsonl', jsonLinesText(NOTES), 'unread'],
  ['state/schema.json', JSON.stringify([{ name: 'order_id' }]), 'other'],
  ['state/user_settings.json', JSON.stringify(NOTES), 'table'],
  ['state/end/config.json', JSON.stringify(NOTES), 'table'],
  ['state/shipping_manifest.json', JSON.stringify(NOTES), 'table'],
  ['state/config.json', JSON.stringify({ retries: 3 }), 'other'],
  ['state/manifest.json', JSON.stringify([{ path: 'orders.csv' }]), 'other'],
  ['user_settings.json', JSON.stringify(NOTES), 'other'],
])('%s, added to a sealed release, gets the kind that fits it', async (path, content, kind) => {
  const { after } = await seal({ ...STARTER, [path]: content });
  expect(manifestIn(after).files).toContainEqual(expect.objectContaining({ path, kind }));
});

test.each([{ format: 'waybill/1' }, { format: 'waybill/1', files: [] }, {}])(
  'a manifest by hand, %j, gains its files and the keys that it leaves out',
  async (head) => {
    const tables = { customers: { hidden: ['risk_note'] } };
    const { after } = await seal({
      ...omit(BARE, ['state/refunds.csv']),
      'refunds.csv': BARE['state/refunds.csv'] ?? '',
      'manifest.json': JSON.stringify({ ...head, name: 'mine', tables }),
    });
    const manifest = JSON.stringify({ ...head, tables });
    const unsealed = await openFiles({ ...BARE, 'manifest.json': manifest });
    expect(unsealed.tables.spec('customers').key).toBe('customer_id');
    expect(Object.keys(after)).toHaveLength(8);
    expect(manifestIn(after)).toMatchObject({
      name: 'mine',
      tables: {
        customers: { key: 'customer_id', hidden: ['risk_note'] },
        refunds: { key: 'refund_id' },
      },
    });
    expect(named(await check(await openFiles(after)))).toEqual([]);
  },
);

test('a signature that no longer holds is kept, with the manifest that it signed', async () => {
  const signed = { 'manifest.json.sig': 'the signature' };
  expect((await seal({ ...STARTER, ...signed })).keptSignature).toBeUndefined();
  const { after, keptSignature } = await seal({ ...EDITED, ...signed });
  expect(textOf(after[keptSignature ?? ''])).toBe('the signature');
  expect(after['superseded/signed.json']).toEqual(STARTER['manifest.json']);
  const again = await seal({ ...after, ...signed, 'README.md': 'Other' });
  expect(again.keptSignature).toBe('superseded/signed.2.json.sig');
  expect(named(await check(await openFiles(again.after)))).toEqual([]);
});

test.each([
  ['manifest.json', '{"format": "waybill/1", "tables": {"customers": {"hidden": ["risk_note"]}}'],
  ['manifest.json', '{"format": "waybill/1", "tables": {"customers": {"hidden": "risk_note"}}}'],
  ['manifest.json', '{"format": "waybill/1", "tables": ["customers"]}'],
  ['waybill.map.json', '{"tables": '],
])('a %s that would lose settings is refused: %s', async (path, text) => {
  await expect(seal({ ...BARE, [path]: text })).rejects.toThrow(`Nothing was written. ${path}`);
});

test("another tool's release reads the same once it is sealed", async () => {
  const files = await looseFixture();
  const [before, after] = [await openFiles(files), await openFiles((await seal(files)).after)];
  expect(after.origin).toBe('waybill');
  expect(tasksOf(after)).toEqual(tasksOf(before));
  expect(after.mapping.events).toEqual(before.mapping.events);
  expect(after.mapping.tables).toEqual(before.mapping.tables);
});

const TASK = { task_id: 'T', instruction: 'Refund O-1001.' };
test.each<object>([
  { ...TASK, reference: { calls: [], outcome: 'refunded' } },
  { ...TASK, task_id: 7, policies: 'refunds', tags: 'easy', allowed_outcomes: 'refunded' },
  { ...TASK, policies: ['policies/refunds.md'] },
  { ...TASK, reference: [{ name: 'get_order', arguments: { order_id: 'O-1001' } }] },
  { ...TASK, expected_state: { orders: { 'O-1001': { status: 'refunded' } } } },
  { id: 'T', prompt: 'Refund O-1001.' },
])('a task that is valid without a manifest reads the same with one: %j', async (task) => {
  const tasks = { 'tasks.jsonl': jsonLinesText([task]) };
  const without = await openFiles({ ...BARE, ...tasks });
  expect(without.tasks).toHaveLength(1);
  expect(tasksOf(await openFiles({ ...STARTER, ...tasks }))).toEqual(tasksOf(without));
});

test('a name that only inference understands is still understood after sealing', async () => {
  const changes = [{ table: 'orders', key: 'O-1001', set: { status: 'refunded' } }];
  const { after } = await seal({
    ...BARE,
    'tasks.jsonl': jsonLinesText([{ ...TASK, goal_state: { changes } }]),
    'manifest.json': '{"format": "waybill/1"}',
  });
  expect((await openFiles(after)).tasks[0]?.value.expected_state).toMatchObject({ changes });
});
