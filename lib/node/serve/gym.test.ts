import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../../../test/command';
import { GET, ORDER, SHIP, shopFiles } from '../../../test/engine-fixture';
import { openFiles, openForAllTests } from '../../../test/releases';
import { soundFiles } from '../../../test/sample/files';
import { referenceCalls, rollOut, rowsOf, serving } from '../../../test/serve-fixture';
import { jsonLinesText, memberAt, type JsonObject } from '../../core/format/json';
import { gradeEpisodes } from '../../core/grading/grade-episodes';
import { readRecording } from '../../core/play/read-recording';
import { diskSource } from '../disk-source';

const shipped = (key: string): JsonObject => ({
  table: 'orders',
  key,
  op: 'update',
  set: { status: 'shipped' },
});
const task = (task_id: string, more: JsonObject): JsonObject => ({
  task_id,
  instruction: 'Ship what you can.',
  policies: ['P'],
  allowed_outcomes: ['done'],
  ...more,
});
const NOTE = {
  name: 'note',
  effects: [{ table: 'lines', op: 'insert', key: 'args.id', set: { count: 'args.count' } }],
};
const NEW_LINE = { table: 'lines', op: 'insert', set: { count: 5 } };
const TASKS = [
  task('T1', { tags: ['telltale'], expected_state: { changes: [shipped('O-1')] } }),
  task('T2', {
    expected_state: { changes: [shipped('O-1'), NEW_LINE, NEW_LINE, shipped('O-2')] },
  }),
  task('refuse_this_one', { expected_state: { changes: [] } }),
  task('T4', { instruction: 'Ship classified-1.', expected_state: { changes: [shipped('O-1')] } }),
  task('T5', { forbiden: [] }),
  task('T6', { allowed_outcomes: [] }),
  task('T7', { allowed_outcomes: [], reference: { calls: [] }, communicate_info: ['Tuesday'] }),
];
const SHIP_1: [string, JsonObject] = ['ship', { id: 'O-1' }];
const DONE: [string, JsonObject] = ['finish', { outcome: 'done' }];
const rowFor = (task_id: string): JsonObject => ({
  task_id,
  responses_create_params: { input: [] },
});

const sample = await openForAllTests(await soundFiles());
const shop = await openForAllTests(
  shopFiles({ tools: [GET, SHIP, NOTE], files: { 'tasks.jsonl': jsonLinesText(TASKS) } }),
);

test('on two replicas with one folder, the references score 1 and idle agents 0, as their recording does', async () => {
  const record = scratchFolder();
  const [one, other] = [await serving(sample, { record }), await serving(sample, { record })];
  const rows = await rowsOf(one);
  expect(rows).toHaveLength(sample.tasks.length);
  const play = async (row: JsonObject, index: number, isIdle: boolean): Promise<JsonObject> => {
    const own = sample.tasks[index]?.value;
    const calls = isIdle || !own ? [] : referenceCalls(own);
    return (await rollOut(index % 2 === 0 ? one : other, row, calls)).verified.body;
  };
  const [played = [], idle = []] = await Promise.all(
    [false, true].map((isIdle) => Promise.all(rows.map((row, at) => play(row, at, isIdle)))),
  );
  expect(played).toMatchObject(rows.map((row) => ({ ...row, reward: 1, expected_changes_met: 1 })));
  expect(idle).toMatchObject(rows.map(() => ({ reward: 0, expected_changes_met: 0 })));
  expect([one.pool.openCount, other.pool.openCount, one.log]).toEqual([0, 0, []]);

  const grades = await gradeEpisodes(sample, await readRecording(sample, await diskSource(record)));
  expect(new Map(grades.map(({ episode_id, passed }) => [episode_id, Number(passed)]))).toEqual(
    new Map([...played, ...idle].map(({ episode_id, reward }) => [episode_id, reward])),
  );
  const { cookie } = await one.post('/seed_session', rows[0] ?? {});
  expect((await other.post('/finish', { outcome: 'x' }, { cookie })).status).toBe(404);
});

test('the share counts the expected changes that were made, whatever else is wrong', async () => {
  const served = await serving(shop);
  const [, , refusal = {}] = await rowsOf(served);
  const scored = async (row: JsonObject, ...calls: [string, JsonObject][]): Promise<unknown> => {
    const { body } = (await rollOut(served, row, calls)).verified;
    return [body.reward, body.expected_changes_met];
  };
  const note = (id: number, count: number): [string, JsonObject] => ['note', { id, count }];
  expect(await scored(rowFor('T2'), SHIP_1, DONE)).toEqual([0, 0.25]);
  expect(await scored(rowFor('T2'), SHIP_1, note(20, 5), note(21, 6))).toEqual([0, 0.5]);
  expect(await scored(rowFor('T1'), SHIP_1, note(20, 5), DONE)).toEqual([0, 1]);
  expect(await scored(refusal, DONE)).toEqual([1, 1]);
  expect(await scored(refusal)).toEqual([0, 0]);
});

test('what the agent told the user counts, and a repeated verify gives the same', async () => {
  const served = await serving(shop);
  const said = (text: string): JsonObject[] => [
    { type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] },
  ];
  const wrong = (await rollOut(served, rowFor('T7'), [], said('On Monday.'))).verified;
  const right = (await rollOut(served, rowFor('T7'), [], said('On Tuesday.'))).verified;
  expect([wrong.body.reward, right.body.reward]).toEqual([0, 1]);
  const again = { ...rowFor('T7'), reward: 1, response: { output: said('On Tuesday.') } };
  expect((await served.post('/verify', again, { cookie: wrong.cookie })).body.reward).toBe(0);
});

test('rows and replies hold no evaluation truth, and unfit tasks are withheld', async () => {
  const served = await serving(shop);
  const rows = await rowsOf(served);
  expect(rows.map(({ task_id }) => task_id)).toEqual([
    'T1',
    'T2',
    expect.stringMatching(/^task-[\da-f]+$/),
    'T7',
  ]);
  const { seen } = await rollOut(served, rows[0] ?? {}, [
    ['get', { id: 'O-1' }],
    ['ship', { id: 7 }],
    ['get_policies', {}],
    DONE,
    SHIP_1,
  ]);
  expect(seen.map(({ body }) => body)).toMatchObject([
    { outcome: 'read', target: { id: 'O-1' } },
    { outcome: 'invalid', error: expect.stringContaining('id') as string },
    { output: expect.stringContaining('small orders') as string },
    { finished: true },
    { error: 'The episode has finished.' },
  ]);
  const refused = await Promise.all(
    ['T4', 'T5', 'T6'].map((id) => served.post('/seed_session', rowFor(id))),
  );
  expect(refused.map(({ status }) => status)).toEqual([404, 404, 404]);
  expect(JSON.stringify([rows, seen, refused])).not.toMatch(
    /classified|telltale|refuse_this|shipped|Tuesday|reward|passed/,
  );
});

test("a model that calls the trainer's paths gets no reward and no second try, and keeps its session", async () => {
  const served = await serving(shop);
  const { seen, verified } = await rollOut(served, rowFor('T1'), [
    SHIP_1,
    ['verify', {}],
    ['verify', { task_id: 'T1', response: 'Done.' }],
    ['seed_session', { task_id: 'T1' }],
    ['seed_session', rowFor('T2')],
    ['aggregate_metrics', {}],
    ['mcp?task=T1', { jsonrpc: '2.0', id: 1, method: 'initialize', params: {} }],
    ['tasks.jsonl', {}],
    ['get', '{"id": '],
    ['ng-rollout/0-1/get', { id: 'O-1' }],
    DONE,
    ['verify', {}],
    ['seed_session', { task_id: 'T1' }],
  ]);
  expect(seen.map(({ status, body }) => body.outcome ?? status)).toEqual([
    ...['applied', 422, 422, 409, 409],
    ...['invalid', 'invalid', 'invalid', 400, 'read', 200, 422, 409],
  ]);
  expect(verified.body.reward).toBe(1);
  const session = { cookie: verified.cookie };
  expect((await served.post('/seed_session', rowFor('T1'), session)).status).toBe(409);
  // A trainer that keeps its cookies goes on to the next row.
  const next = await served.post('/seed_session', (await rowsOf(served))[1] ?? {}, session);
  expect(next.status).toBe(200);
  const other = { ...(await rowsOf(served))[1], task_id: 'T1' };
  expect((await served.post('/verify', other, { cookie: next.cookie })).status).toBe(409);
});

test("a model that imitates a trainer's body neither ends its episode nor sees a reward", async () => {
  const served = await serving(shop);
  const [row = {}] = await rowsOf(served);
  const { seen, verified } = await rollOut(served, row, [
    ['verify', { ...rowFor('T1'), response: { output: [] } }],
    ['verify', { responses_create_params: row.responses_create_params ?? null }],
    SHIP_1,
    DONE,
  ]);
  expect(seen.map(({ status }) => status)).toEqual([422, 422, 200, 200]);
  expect(verified.body.reward).toBe(1);
});

test('a tool named as one of those paths goes by another name, and long integers stay exact', async () => {
  const record = scratchFolder();
  const tools = [{ name: 'verify', target: ORDER }, NOTE];
  const served = await serving(
    await openFiles(shopFiles({ tools, task: { allowed_outcomes: ['done'] } })),
    { record },
  );
  const [row = {}] = await rowsOf(served);
  expect(memberAt(row, 'responses_create_params.tools')).toMatchObject(
    ['task_verify', 'note', 'get_policies', 'finish'].map((name) => ({ name, type: 'function' })),
  );
  const { seen } = await rollOut(served, row, [
    ['task_verify', { id: 'O-1' }],
    ['note', { id: 9007199254740993n, count: 1 }],
  ]);
  expect(seen.map(({ body }) => body.outcome)).toEqual(['read', 'applied']);
  expect(readFileSync(join(record, 'events.jsonl'), 'utf8')).toContain('"key":9007199254740993');
});

test('metrics are aggregated in all and by task', async () => {
  const { post } = await serving(shop);
  const verify_responses = [1, 0, 1].map((reward, index) => ({
    reward,
    _ng_task_index: index === 0 ? 4 : 2,
    response: { usage: { total_tokens: 10 * index } },
  }));
  expect((await post('/aggregate_metrics', { verify_responses })).body).toMatchObject({
    key_metrics: { 'mean/reward': 2 / 3, 'mean/total_tokens': 10 },
    agent_metrics: { 'median/reward': 1, 'std/total_tokens': 10, 'max/total_tokens': 20 },
    group_level_metrics: [
      { _ng_task_index: 2, 'median/reward': 0.5 },
      { _ng_task_index: 4, 'mean/reward': 1, 'std/reward': 0 },
    ],
  });
});
