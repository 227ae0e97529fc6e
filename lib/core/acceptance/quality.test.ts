import { describe, expect, it } from 'vitest';
import { Planter, soundFiles } from '../../../test/check-fixture';
import { inspectionOf } from '../../../test/connection';
import { GET, shopFiles } from '../../../test/engine-fixture';
import type { Files } from '../../../test/files';
import { openFiles, openForAllTests } from '../../../test/releases';
import { jsonFileText, jsonLinesText, type JsonObject } from '../format/json';
import type { Release } from '../release/release';
import { acceptance } from './acceptance';
import { parseSpec } from './read-spec';
import type { Requirement } from './requirement';

const sound = await openForAllTests(await soundFiles());

function rowsOf(release: Release, spec: JsonObject): Promise<Requirement[]> {
  return acceptance(inspectionOf(release), { spec: parseSpec(jsonFileText(spec)) });
}

async function measured(release: Release, spec: JsonObject): Promise<Record<string, string>> {
  const rows = await rowsOf(release, spec);
  return Object.fromEntries(rows.map((row) => [row.field, `${row.status}: ${row.delivered}`]));
}

function withTasks(tasks: JsonObject[], files: Files = {}): Promise<Release> {
  const whole = tasks.map((task, at) => ({
    task_id: `T-${at}`,
    instruction: `Pay O-${at}.`,
    ...task,
  }));
  return openFiles({
    'state/base/orders.jsonl': '{"order_id": "O-1", "paid": 0}\n',
    'state/other/orders.jsonl': '{"order_id": "O-1", "paid": 0}\n',
    'tasks.jsonl': jsonLinesText(whole),
    ...files,
  });
}

function calling(...tools: string[]): JsonObject {
  return { reference: { calls: tools.map((tool) => ({ tool, args: {} })) } };
}

function paying(key: string): JsonObject {
  return { expected_state: { changes: [{ table: 'orders', key, set: { paid: 1 } }] } };
}

describe('copies', () => {
  const keyed = (idempotency_key: string): JsonObject => ({
    reference: { calls: [{ tool: 'pay', args: { order_id: 'O-1', idempotency_key } }] },
  });
  const first = { instruction: 'Pay order O-1.', tags: ['plain'], ...keyed('a') };

  it.each<[string, JsonObject]>([
    ['their ids', {}],
    ['tags', { tags: ['late'] }],
    ['case', { instruction: 'PAY ORDER o-1.' }],
    ['spacing', { instruction: ' Pay\u00a0 order\nO-1 .\u200b' }],
    ['punctuation', { instruction: 'Pay order, "O-1"!!' }],
    ['a split and a title', { split: 'test', title: 'Another' }],
    ['an id of their own', { uuid: 'x' }],
    ['an idempotency key', keyed('b')],
  ])('that differ in %s count towards neither the tasks nor a share', async (_, change) => {
    const release = await withTasks([first, { ...first, ...change }, {}]);
    const [tasks, late] = await rowsOf(release, { tasks: 3, families: { late: 0.34 } });
    expect(tasks).toMatchObject({
      status: 'unmet',
      delivered: '2 tasks, and 1 copy',
      behind: [{ tasks: ['T-1'] }, { tasks: ['T-0', 'T-2'] }],
    });
    expect(late).toMatchObject({ status: 'unmet', delivered: '0% (0 of 2)' });
  });

  it('are found through their expected files', async () => {
    const row = '{"table": "orders", "key": "O-1", "row": {"paid": 1}}\n';
    const tasks = ['a', 'b'].map((name) => ({
      ...first,
      expected_state: `expected/${name}.jsonl`,
    }));
    const release = await withTasks(tasks, { 'expected/a.jsonl': row, 'expected/b.jsonl': row });
    expect(await measured(release, { tasks: 2 })).toEqual({ tasks: 'unmet: 1 task, and 1 copy' });
  });

  const paid = { seed_changes: [{ table: 'orders', key: 'O-1', set: { paid: 1 } }] };
  const dropped = { events: [{ step: 1, fault: 'drop_response' }] };

  it('are not tasks that start otherwise and end otherwise', async () => {
    const release = await withTasks([
      first,
      { ...first, now: '2026-03-01', allowed_outcomes: ['too_late'] },
      { ...first, ...dropped, ...calling('pay', 'pay') },
      { ...first, ...paid, allowed_outcomes: ['paid_before'] },
    ]);
    expect(await measured(release, { tasks: 4 })).toEqual({ tasks: 'met: 4 tasks' });
  });

  it('may be tasks with no stated answer, unless each has a snapshot of its own', async () => {
    const instruction = 'Mend what is wrong.';
    const padded = await withTasks([{ instruction }, { instruction, ...paid }]);
    expect(await measured(padded, { tasks: 2 })).toEqual({
      tasks:
        'unchecked: 1 task may be a copy: T-1 asks the same as T-0, and differs only in seed_changes',
    });
    const apart = await withTasks([{ instruction }, { instruction, seed_snapshot: 'other' }]);
    expect(await measured(apart, { tasks: 2 })).toEqual({ tasks: 'met: 2 tasks' });
  });

  it.each<[string, JsonObject, JsonObject]>([
    ['instruction', paying('O-1'), { instruction: 'Kindly settle O-1 (ticket 17).' }],
    ['instruction', { instruction: 'Ann asks: pay O-1.' }, { instruction: 'Bo asks: pay O-1.' }],
    ['instruction', {}, { instruction: 'Pay order O-1, please.' }],
    ['instruction', { communicate_info: ['12.50'] }, { instruction: 'What is due?' }],
    [
      'instruction, reference',
      paying('O-1'),
      { instruction: 'Settle it.', ...calling('get', 'pay') },
    ],
    ['now', {}, { now: '2026-03-01T09:00:01Z' }],
    ['seed_changes', {}, paid],
    ['seed_snapshot', {}, { seed_snapshot: 'other' }],
    ['policies', {}, { policies: ['DRESS_CODE'] }],
    ['events', {}, dropped],
    ['instruction, seed_changes', paying('O-1'), { instruction: 'Settle O-1.', ...paid }],
  ])('with the same answer and another %s leave the count open', async (field, both, change) => {
    const release = await withTasks([
      { ...first, ...both },
      { ...first, ...both, ...change },
    ]);
    expect(await measured(release, { tasks: 2 })).toEqual({
      tasks: `unchecked: 1 task may be a copy: T-1 has the same answer as T-0, and differs only in ${field}`,
    });
  });

  it('are not other requests that end with the same look, or amounts that are written alike', async () => {
    const release = await withTasks([
      first,
      { ...first, instruction: 'Cancel order O-1.' },
      { instruction: 'Pay 1.50.' },
      { instruction: 'Pay 150.' },
    ]);
    expect(await measured(release, { tasks: 4 })).toEqual({ tasks: 'met: 4 tasks' });
  });

  it('that only an unknown field tells apart leave open what depends on them', async () => {
    const release = await withTasks([1, 2, 3].map((variant) => ({ ...first, variant })));
    const statuses = [];
    for (const tasks of [1, 3, 4]) statuses.push((await measured(release, { tasks })).tasks);
    expect(statuses).toEqual([
      'met: 3 tasks',
      'unchecked: 2 tasks may be copies: T-1 gives an agent the same as T-0, and differs only in variant',
      'unmet: 3 tasks',
    ]);
  });
});

describe('variety', () => {
  it('leaves ids, names and numbers aside', async () => {
    const release = await withTasks([
      { instruction: 'Refund $12 to Ann Lee on O-1.', ...calling('get', 'refund') },
      { instruction: 'Refund $7.50 to Bo Chan on O-2.', ...calling('get', 'refund') },
      { instruction: 'Close O-3.', ...calling('get', 'check', 'close') },
    ]);
    const spec = (least: number): JsonObject => ({
      distinct_instructions: least,
      distinct_call_sequences: least,
      min_reference_calls: least,
    });
    expect((await rowsOf(release, spec(2))).map(({ status }) => status)).toEqual([
      'met',
      'met',
      'met',
    ]);
    expect(await measured(release, spec(3))).toEqual({
      distinct_instructions: 'unmet: 2 among 3 tasks',
      distinct_call_sequences: 'unmet: 2 among 3 tasks',
      min_reference_calls: 'unmet: a median of 2 calls',
    });
    const [, sequences] = await rowsOf(release, spec(3));
    expect(sequences?.behind?.[0]).toEqual({ name: 'get → refund', tasks: ['T-0', 'T-1'] });
  });

  it.each([
    ['Close O-1.', 'Close O-2!!'],
    ['Ann wants O-1 closed.', 'Bo wants O-2 closed.'],
    ['Hold O-1 for two days.', 'Hold O-2 for twenty-five days.'],
    ["Please rename it 'old plan' today.", "Please rename it 'spare' today."],
  ])('takes %s and %s for one wording', async (...instructions) => {
    const release = await withTasks(instructions.map((instruction) => ({ instruction })));
    expect(await measured(release, { distinct_instructions: 2 })).toEqual({
      distinct_instructions: 'unmet: 1 among 2 tasks',
    });
  });

  it('counts a read again only after a write', async () => {
    const release = await withTasks([
      calling('get_a', 'get_b', 'get_a', 'get_b', 'update_a', 'get_a'),
      calling('get_a', 'get_a', 'get_b', 'update_a', 'get_a', 'get_a'),
    ]);
    expect(await measured(release, { distinct_call_sequences: 2, min_reference_calls: 5 })).toEqual(
      {
        distinct_call_sequences: 'unmet: 1 among 2 tasks',
        min_reference_calls: 'unmet: a median of 4 calls',
      },
    );
  });

  it('is not taken from the few tasks that have a reference', async () => {
    const release = await withTasks([calling('a', 'b', 'c'), {}, {}]);
    expect(await measured(release, { min_reference_calls: 3, distinct_call_sequences: 2 })).toEqual(
      {
        distinct_call_sequences: 'unchecked: 1 among 1 task; 2 tasks have no reference',
        min_reference_calls: 'unchecked: a median of 3 calls; 2 tasks have no reference',
      },
    );
  });
});

it('finds tools and policies, with the tasks that use them', async () => {
  const files = {
    'tools.json': jsonFileText([{ name: 'pay_order', description: 'Pays.' }]),
    'policies/PAY.md': '---\nid: PAY\n---\nPay on time.\n',
    'policies/EMPTY.md': '---\nid: EMPTY\n---\n',
  };
  const tasks = [{ ...calling('pay_order'), policies: ['PAY'] }, {}];
  const spec = { tools: ['pay_order', 'pay_orders'], policies: ['PAY', 'EMPTY', 'REFUND'] };
  expect(await measured(await withTasks(tasks, files), spec)).toEqual({
    'tools.pay_order': 'met: called by 1 reference',
    'tools.pay_orders': 'unmet: no such tool, but there is "pay_order"',
    'policies.PAY': 'met: listed by 1 task',
    'policies.EMPTY': 'unmet: it has no text and no rules',
    'policies.REFUND': 'unmet: no such policy',
  });
  const broken = await withTasks([{}], { 'tools.json': '[{"name": ' });
  expect(await measured(broken, { tools: ['pay_order'] })).toEqual({
    'tools.pay_order': 'unchecked: tools.json cannot be read in full',
  });
});

describe('splits', () => {
  const train = { split: ['train', 'all'], instruction: 'Pay O-1.', ...paying('O-1') };
  it.each<[JsonObject, string]>([
    [{ split: ['test', 'all'], ...paying('O-2') }, 'met: no task or end state is shared'],
    [{ split: ['test', 'train'] }, 'unmet: 1 task in two splits'],
    [{ ...train, split: 'test' }, 'unmet: 2 tasks repeated in another split'],
    [
      { split: 'test', ...paying('O-1') },
      'unmet: 2 tasks with the same end state in another split',
    ],
    [
      { split: 'test', expected_state: 'lost.jsonl' },
      'unchecked: 1 task cannot be told apart from those of another split',
    ],
  ])('with %j have an overlap that is %s', async (task, expected) => {
    const release = await withTasks([train, { instruction: 'Settle it.', ...task }]);
    const rows = await measured(release, { splits: { train: 0.5, test: 0.5 } });
    expect(rows.splits).toBe(expected);
  });

  it('are unmet in a release that has none', async () => {
    expect(await measured(await withTasks([{}, {}]), { splits: { test: 0.5 } })).toEqual({
      'splits.test': 'unmet: 0% (0 of 2)',
      splits: 'unchecked: no task is in these splits',
    });
  });
});

describe('baselines', () => {
  it('are played, and lead to the tasks that they pass', async () => {
    const [strict] = await rowsOf(sound, { max_baseline: 0 });
    const passed = strict?.behind?.[0]?.tasks ?? [];
    expect(strict?.status).toBe('unmet');
    const share = passed.length / sound.tasks.length;
    expect(await rowsOf(sound, { max_baseline: share })).toMatchObject([{ status: 'met' }]);
    expect(await rowsOf(sound, { max_baseline: share - 0.01 })).toMatchObject([
      { status: 'unmet' },
    ]);
  });

  it('are all played where no task writes', async () => {
    const reference = { calls: [{ tool: 'get', args: { id: 'O-1' } }] };
    const task = { reference, expected_state: { changes: [] }, communicate_info: ['open'] };
    const release = await openFiles(shopFiles({ tools: [GET], task }));
    expect(await measured(release, { max_baseline: 0 })).toEqual({
      max_baseline: 'met: 0% (0 of 1)',
    });
  });

  it('are not met where they cannot be run', async () => {
    const release = await openFiles(new Planter(await soundFiles()).file('tools.json', null).files);
    expect(await rowsOf(release, { max_baseline: 0.9 })).toMatchObject([{ status: 'unchecked' }]);
  });
});

it('takes a pass rate from one agent’s runs, and from none of a copy', async () => {
  const run = (task_id: string, agent: string, passed?: boolean): JsonObject => ({
    episode_id: `${agent}-${task_id}`,
    task_id,
    agent,
    ...(passed !== undefined && {
      passed,
      end_rows: passed
        ? [{ table: 'orders', key: 'O-1', row: { order_id: 'O-1', paid: 1 } }]
        : [{ table: 'orders', key: 'O-1', row: { order_id: 'O-1', paid: 2 } }],
    }),
  });
  const runs = [
    run('T-0', 'a', true),
    run('T-1', 'a', false),
    run('T-2', 'a'),
    run('T-3', 'a', true),
    run('T-0', 'b', true),
  ];
  const tasks = ['a', 'b', 'c', 'a'].map((tool) => ({
    instruction: `Pay by ${tool}.`,
    ...paying('O-1'),
    ...calling(tool),
    seed_snapshot: tool,
  }));
  const orders = '{"order_id": "O-1", "paid": 0}\n';
  const release = await withTasks(tasks, {
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`state/${name}/orders.jsonl`, orders])),
    'episodes.jsonl': jsonLinesText(runs),
  });
  const rate = async (range: JsonObject): Promise<string | undefined> =>
    (await measured(release, { pass_rate: { agent: 'a', ...range } })).pass_rate;
  expect(await rate({ min: 0.3, max: 0.7 })).toBe(
    'met: 50% (1 of 2 runs), 1 run with no verdict, on 3 of 3 tasks',
  );
  expect(await rate({ min: 0.5 })).toMatch(/^unchecked/);
  expect(await rate({ max: 0.3 })).toMatch(/^unmet/);
  expect(await rate({ agent: 'b', min: 0.5 })).toBe(
    'unchecked: 100% (1 of 1 run), on 1 of 3 tasks',
  );
  expect(await rate({ agent: 'b', min: 0.3 })).toMatch(/^met/);
  expect(await rate({ agent: 'c', max: 1 })).toBe(
    'unchecked: no run of these tasks by c is recorded, only by a, b',
  );
});

it.each([
  ['{"pass_rate": {"agent": "a"}}', 'pass_rate must have a min, a max or both'],
  ['{"pass_rate": {"agent": "a", "min": 0.6, "max": 0.2}}', 'pass_rate.max is below pass_rate.min'],
  ['{"tools": "pay"}', 'tools must be a list of names'],
  ['{"max_baseline": 20}', 'max_baseline must be a share from 0 to 1'],
])('refuses %s', (text, message) => {
  expect(() => parseSpec(text)).toThrow(message);
});

it('weighs each task alike, and takes no verdict without a run behind it', async () => {
  const runs = ['T-0', 'T-0', 'T-0', 'T-1'].map((task_id, at) => ({
    episode_id: `E-${at}`,
    task_id,
    agent: 'a',
    passed: task_id === 'T-0',
  }));
  const events = runs.map(({ episode_id }) => ({
    episode_id,
    seq: 1,
    type: 'message',
    text: 'Done.',
  }));
  const rate = async (files: Files): Promise<string | undefined> => {
    const release = await withTasks([{}, {}], { 'episodes.jsonl': jsonLinesText(runs), ...files });
    return (await measured(release, { pass_rate: { agent: 'a', min: 0.7 } })).pass_rate;
  };
  expect(await rate({ 'events.jsonl': jsonLinesText(events) })).toBe(
    'unmet: 50% by task (3 of 4 runs), 4 by a recorded verdict that Waybill could not check, on 2 of 2 tasks',
  );
  expect(await rate({})).toBe('unchecked: 4 runs with no verdict, on 2 of 2 tasks');
});
