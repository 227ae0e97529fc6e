import { expect, onTestFinished, test } from 'vitest';
import { check, Planter, soundFiles } from '../../../test/check-fixture';
import type { Files } from '../../../test/files';
import { openFiles } from '../../../test/releases';
import { NativeDatabase } from '../../node/duckdb';
import type { Draft } from '../draft/draft';
import { memorySource } from '../files/source';
import { Scheduler } from '../sql/scheduler';
import { Warehouse } from '../tables/warehouse';
import { openRelease, type Release } from './release';
import { ShelvedItem } from './shelved-item';

/** As if every file were large. */
async function openShelved(files: Files): Promise<Release> {
  const database = await NativeDatabase.start();
  onTestFinished(() => database.close());
  Object.assign(database.shelf, { fromBytes: 0 });
  const warehouse = new Warehouse(new Scheduler(database).lane('visible'));
  return openRelease(memorySource('fixture', files), warehouse);
}

async function faultyFiles(): Promise<Files> {
  return new Planter(await soundFiles())
    .task('TASK-01', { instruction: 'Ask Zoë 李 🚚.', extra: 2n ** 70n })
    .task('TASK-03', { events: [{ step: 'soon' }] })
    .task('TASK-05', { forbiden: [{ tool: 'finish' }] })
    .copy('tasks.jsonl', { task_id: 'TASK-06' }, { instruction: 'Do something else.' }).files;
}

const copies = ({ tasks, handoffs }: Release): object[] =>
  [...tasks, ...handoffs].map((item) => ({ ...item }));

test('a large file gives the same items and the same report from the shelf', async () => {
  const files = await faultyFiles();
  const [held, shelved] = [await openFiles(files), await openShelved(files)];
  expect(held.tasks[0]).not.toBeInstanceOf(ShelvedItem);
  expect(shelved.tasks[0]).toBeInstanceOf(ShelvedItem);
  expect(shelved.task('TASK-02')?.value).toBe(shelved.tasks[1]?.value);
  expect(copies(shelved)).toEqual(copies(held));

  const report = await check(shelved);
  expect(report.findings.map(({ code }) => code)).toEqual(
    expect.arrayContaining(['line.invalid', 'field.unknown', 'task.duplicate-id']),
  );
  expect(report).toEqual(await check(held));
});

test('two releases share the shelved items that are the same, wherever they stand', async () => {
  const first = await openShelved(await soundFiles());
  const { files } = new Planter(await soundFiles()).task('TASK-01', { instruction: 'Wait.' });
  const moved = { ...files, 'tasks.jsonl': `\n${String(files['tasks.jsonl'])}` };
  const second = await openRelease(memorySource('second', moved), first.tables.warehouse.guest());
  expect(second.tasks[1]?.value).toBe(first.tasks[1]?.value);
  expect([first, second].map(({ tasks }) => tasks[1]?.line)).toEqual([2, 3]);
  expect(second.tasks[0]?.value.instruction).toBe('Wait.');
  expect(first.tasks[0]?.value.instruction).not.toBe('Wait.');
});

test('an edit lands on a shelved item', async () => {
  const shelved = await openShelved(await soundFiles());
  const { file: path = '', slot = 0, before = '' } = shelved.task('TASK-02') ?? {};
  const text = '{"task_id":"TASK-02","instruction":"Wait."}';
  const draft: Draft = [{ kind: 'entry', path, slot, before, text }];
  expect((await shelved.withDraft(draft)).task('TASK-02')?.value.instruction).toBe('Wait.');
});
