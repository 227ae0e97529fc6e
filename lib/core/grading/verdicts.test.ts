import { describe, expect, test } from 'vitest';
import { check } from '../../../test/check-fixture';
import { inspectionOf, sqlOf } from '../../../test/connection';
import { GET, playShop, SHIP, shopFiles } from '../../../test/engine-fixture';
import type { Files } from '../../../test/files';
import { exportFiles, openFiles } from '../../../test/releases';
import { tauFixture } from '../../../test/tau-fixture';
import { taskNamed } from '../engine/task-context';
import { passRates } from '../episodes/pass-rates';
import { countVerdicts, verdicts } from '../episodes/triage';
import { jsonLinesText } from '../format/json';
import type { Task } from '../format/task';
import { usageOf } from '../mapping/usage';
import { addFinishedRun } from '../play/add-episodes';
import { startEpisode } from '../play/live-episode';
import type { Release } from '../release/release';
import { formatCost } from '../words';
import { describeDifference } from './describe';
import type { Grade } from './grade';
import { gradeRelease } from './grade-episodes';
import { describeUnfired } from './unfired-events';

const SHIPPED = { table: 'orders', key: 'O-1', op: 'update', set: { status: 'shipped' } };
const SHIP_IT = { expected_state: { changes: [SHIPPED] }, allowed_outcomes: ['done'] };
const LEAVE_IT = { expected_state: { changes: [] }, allowed_outcomes: ['done'] };
const DONE = { outcome: 'done' };

const run = (id: string, more: object = {}): object => ({
  episode_id: id,
  task_id: 'T',
  outcome: DONE,
  ...more,
});
const read = (id: string, seq = 1): object => ({
  episode_id: id,
  seq,
  type: 'call',
  tool: 'get',
  args: { id: 'O-1' },
  outcome: 'read',
});
const ship = (id: string, seq = 1): object => ({
  ...read(id, seq),
  tool: 'ship',
  outcome: 'applied',
  changes: [SHIPPED],
});
const says = (id: string, text: string, actor = 'agent'): object => ({
  episode_id: id,
  seq: 1,
  type: 'message',
  actor,
  text,
});
const ending = (id: string, status: string): object => ({ table: 'orders', row: { id, status } });

/** Text stands for a line as it is. */
function lines(items: (object | string)[]): string {
  return items
    .map((item) => (typeof item === 'string' ? `${item}\n` : jsonLinesText([item])))
    .join('');
}

function open(
  task: object,
  episodes: (object | string)[],
  events: (object | string)[],
): Promise<Release> {
  const files = { 'episodes.jsonl': lines(episodes), 'events.jsonl': lines(events) };
  return openFiles(shopFiles({ task, files }));
}

async function grades(...log: Parameters<typeof open>): Promise<Grade[]> {
  return gradeRelease(inspectionOf(await open(...log)));
}

const words = (all: Grade[]): string[] =>
  all.map(({ passed, ungraded }) => ungraded ?? (passed ? 'passed' : 'failed'));

/** Another tool's folder, with no manifest. */
function loose(task: object, files: Files): Promise<Release> {
  return openFiles({
    'orders.csv': 'order_id,status\nO-1,open\nO-2,open\n',
    'tasks.jsonl': lines([{ task_id: 'T', instruction: 'Ship O-1.', ...task }]),
    ...files,
  });
}

describe('a run that crashed', () => {
  test.each([
    { error: 'provider timeout' },
    { error: { type: 'RateLimit' } },
    { exception: 'KeyError' },
    { crashed: true },
    { status: 'error' },
    { is_error: true },
    { exception_info: { type: 'TimeoutError' } },
    { info: { error: 'KeyError' } },
    { state: 'container crashed' },
    { status: 'API-Timeout' },
    { status: 'running' },
    { termination_reason: 'RateLimitError' },
    { termination_reason: 'infrastructure_error' },
  ])('is ungraded: %j', async (sign) => {
    const [grade] = await grades(SHIP_IT, [run('A', { ...sign, passed: false })], [ship('A')]);
    expect(grade).toMatchObject({ passed: null, ungraded: 'crashed', recorded: false });
  });

  test.each([
    { error: null },
    { error: '' },
    { error: false },
    { error: {} },
    { error: { type: null, message: null } },
    { status: 'no_error' },
  ])('is not one with %j', async (sign) => {
    expect(words(await grades(SHIP_IT, [run('A', sign)], [ship('A')]))).toEqual(['passed']);
  });

  test("is told from one that was cut short, in another tool's words", async () => {
    const ids = ['ok', 'error', 'max_steps'];
    const release = await loose(LEAVE_IT, {
      'episodes.jsonl': lines(
        ids.map((id) => ({ run_id: id, task: 'T', status: id === 'ok' ? 'success' : id })),
      ),
      'events.jsonl': lines(
        ids.map((id) => ({ run_id: id, action: 'get_order', order_id: 'O-1' })),
      ),
    });
    expect(words(await gradeRelease(inspectionOf(release)))).toEqual([
      'passed',
      'crashed',
      'failed',
    ]);
  });
});

describe('a run that never finished', () => {
  const unfinished = run('B', { outcome: null });

  test('fails a task that lists outcomes', async () => {
    const [, grade] = await grades(SHIP_IT, [run('A'), unfinished], [ship('A'), ship('B')]);
    expect(grade?.differences.map(describeDifference)).toEqual(['outcome: the run never finished']);
  });

  test('is graded on state where the log, or the task, has no outcomes', async () => {
    expect(words(await grades(SHIP_IT, [unfinished], [ship('B')]))).toEqual(['passed']);
    const free = { ...SHIP_IT, allowed_outcomes: [] };
    expect(words(await grades(free, [run('A'), unfinished], [ship('A'), ship('B')]))).toEqual([
      'passed',
      'passed',
    ]);
  });

  test('still fails once it is kept, and a kept run does not fail a log without outcomes', async () => {
    const release = await open(LEAVE_IT, [unfinished], [read('B')]);
    for (const outcome of [null, 'done']) {
      const played = await (await startEpisode(release, 'T')).finish(outcome);
      const kept = await release.withDraft(
        (await addFinishedRun(inspectionOf(release), played)).edits,
      );
      const verdict = outcome ? 'passed' : 'failed';
      expect(words([played.grade, ...(await gradeRelease(inspectionOf(kept)))])).toEqual([
        verdict,
        'passed',
        verdict,
      ]);
    }
  });
});

test.each([
  { truncated: true },
  { finished: false },
  { stop_reason: 'Max iterations' },
  { termination_reason: 'max_turns_reached' },
])('in a log without outcomes, a run with %j was stopped', async (sign) => {
  const runs = [run('A', { outcome: null }), run('B', { outcome: null, ...sign })];
  expect(words(await grades(SHIP_IT, runs, [ship('A'), ship('B')]))).toEqual(['passed', 'failed']);
});

test.each<[object, string]>([
  [{ forbidden_tools: ['ship'] }, 'task'],
  [{ forbidden: [{ tool: 'ship', arguments: { id: 'O-2' } }] }, 'task'],
  // These two are understood, as they are without a manifest, and the run breaks them.
  [{ allowed_outcomes: [{ outcome: 'done', reasons: ['ASKED'] }] }, 'failed'],
  [
    {
      expected_state: { changes: [SHIPPED, { table: 'orders', key: 'O-2', values: { total: 1 } }] },
    },
    'failed',
  ],
  [{ forbidden_tools: [], communicate: 'politely', outcomes: ['a note'] }, 'passed'],
])('a rule under another format’s name, %j, gives %s', async (more, word) => {
  expect(words(await grades({ ...SHIP_IT, ...more }, [run('A')], [ship('A')]))).toEqual([word]);
});

test('a run that calls a misspelt tool is ungraded, though no reference does', async () => {
  const { guards: guard, ...unguarded } = SHIP;
  const files = {
    'episodes.jsonl': lines([run('A'), run('B')]),
    'events.jsonl': lines([ship('A'), read('B')]),
  };
  const shop = shopFiles({ task: SHIP_IT, tools: [GET, { ...unguarded, guard }], files });
  expect(words(await gradeRelease(inspectionOf(await openFiles(shop))))).toEqual([
    'task',
    'failed',
  ]);
});

describe('a task that names what the release lacks', () => {
  const expecting = (change: object, more: object = {}): object => ({
    expected_state: { changes: [SHIPPED, { ...SHIPPED, ...change }], ...more },
  });
  const late = { step: 9, changes: [{ ...SHIPPED, set: { totl: 1 } }] };

  test.each<[object, RegExp]>([
    [expecting({ set: { stauts: 'shipped' } }), /column "stauts".*meant as "status"/],
    [expecting({ set: { colour: null } }), /column "colour" is unknown/],
    [expecting({ table: 'purchases' }), /table "purchases" is unknown/],
    [expecting({ key: 'O-11' }), /no row orders\/O-11/],
    [expecting({ key: 'O-22', op: 'delete' }), /no row orders\/O-22/],
    [expecting({}, { ignore: ['orders.tag'] }), /column "tag".*meant as "tags"/],
    [{ ...SHIP_IT, events: [late] }, /column "totl"/],
    [{ ...SHIP_IT, events: [{ step: 1, tool: 'shp', fault: 'drop_response' }] }, /tool "shp"/],
  ])('grades nothing: %j', async (task, reason) => {
    const [grade] = await grades(task, [run('A')], [ship('A')]);
    expect(grade).toMatchObject({ passed: null, ungraded: 'task' });
    expect(grade?.reason).toMatch(reason);
  });

  test("may expect a column that only another tool's write adds", async () => {
    const wordsFor = async (column: string): Promise<string[]> => {
      const changes = [{ ...SHIPPED, set: { [column]: 'x' } }];
      const release = await loose(
        { expected_state: { changes } },
        {
          'episodes.jsonl': lines([run('A')]),
          'events.jsonl': lines([{ ...ship('A'), changes }]),
        },
      );
      return words(await gradeRelease(inspectionOf(release)));
    };
    expect([await wordsFor('carrier'), await wordsFor('stats')]).toEqual([['passed'], ['task']]);
  });
});

describe('a line that leaves out what the verdict turns on', () => {
  test('a write without its changes, beside others that have them', async () => {
    const silent = { ...ship('A', 2), args: { id: 'O-2' }, changes: [] };
    const [grade] = await grades(SHIP_IT, [run('A')], [ship('A'), silent]);
    expect(grade?.reason).toBe(
      'The log says that ship (event 2) was applied, but not what it wrote.',
    );
  });

  test.each<[object, string]>([
    [{ tool: null }, 'passed'],
    [{ tool: null, args: { id: 'O-2' } }, 'events'],
    [{ args: null }, 'events'],
    [{ args: '{"id": "O-2"}' }, 'events'],
    [{ args: 'O-2', outcome: 'invalid' }, 'passed'],
  ])('a call with %j, under a forbidden rule, gives %s', async (part, word) => {
    const task = { ...SHIP_IT, forbidden: [{ tool: 'get', args: { id: 'O-2' } }] };
    const events = [ship('A'), { ...read('A', 2), ...part }];
    expect(words(await grades(task, [run('A')], events))).toEqual([word]);
  });

  test('two episodes with one id', async () => {
    const runs = [run('A'), run('A', { outcome: { outcome: 'gave_up' } })];
    expect(words(await grades(SHIP_IT, runs, [ship('A')]))).toEqual(['events']);
  });
});

describe('events that are missing or broken', () => {
  const three = ['A', 'B', 'C'].map((id) => run(id));

  test.each<[string, (object | string)[], string[]]>([
    ['an empty file', [], ['events', 'events', 'events']],
    ['none for one episode', [read('A'), read('C')], ['passed', 'events', 'passed']],
    ['a gap', [read('A'), read('B'), read('B', 3), read('C')], ['passed', 'events', 'passed']],
    ['a lost start', [read('A'), read('B', 2), read('C')], ['passed', 'events', 'passed']],
    [
      'a repeated seq',
      [read('A'), read('B'), read('B'), read('C')],
      ['passed', 'events', 'passed'],
    ],
    [
      'a last line cut off',
      [read('A'), read('B'), read('C'), '{"episode_id": "A", "seq": 2, "ty'],
      ['events', 'passed', 'passed'],
    ],
    [
      'a line of the wrong shape',
      [read('A'), read('B'), { ...ship('B', 2), changes: 'all' }, read('C')],
      ['passed', 'events', 'passed'],
    ],
    [
      'a line that names no episode',
      [read('A'), '{"epi', read('B'), read('C')],
      ['events', 'events', 'passed'],
    ],
    [
      'the same, where episodes take turns',
      [read('C'), read('A'), read('B'), read('A', 2), '{"epi'],
      ['events', 'events', 'events'],
    ],
  ])('%s', async (_name, events, expected) => {
    expect(words(await grades(LEAVE_IT, three, events))).toEqual(expected);
  });

  test.each<[string, object[], string[]]>([
    ['its end', [read('A'), read('B')], ['passed', 'events', 'events']],
    ['an episode', [read('A'), read('C')], ['passed', 'events', 'passed']],
  ])('a file that has lost %s, by its manifest', async (_name, left, expected) => {
    const whole = await open(LEAVE_IT, three, [read('A'), read('B'), ship('B', 2), read('C')]);
    const files = { ...(await exportFiles(whole)), 'events.jsonl': lines(left) };
    expect(words(await gradeRelease(inspectionOf(await openFiles(files))))).toEqual(expected);
  });

  test('the reason names the line', async () => {
    const [grade] = await grades(LEAVE_IT, [run('A')], [read('A'), '{"episode_id": "A", "s']);
    expect(grade?.reason).toMatch(/^Its events are not whole: events.jsonl, line 2: /);
  });

  test('an episode whose own line is broken is not taken for unfinished', async () => {
    const events = [read('A'), { ...read('B'), task_id: 'T' }];
    expect(words(await grades(LEAVE_IT, [run('A'), '{"episode_id": "B", "ta'], events))).toEqual([
      'passed',
      'events',
    ]);
  });

  test('writes whose changes the log leaves out do not pass for no change', async () => {
    const events = [read('A'), { ...ship('B'), changes: [] }];
    expect(words(await grades(LEAVE_IT, [run('A'), run('B')], events))).toEqual([
      'passed',
      'events',
    ]);
  });
});

describe('end_rows', () => {
  const rows = (...end_rows: object[]): object[] => [run('A', { end_rows })];

  test('are graded where no event states a change', async () => {
    const right = ending('O-1', 'shipped');
    expect(words(await grades(SHIP_IT, rows(right, ending('O-2', 'open')), []))).toEqual([
      'passed',
    ]);
    expect(words(await grades(SHIP_IT, rows(right), [{ ...ship('A'), changes: [] }]))).toEqual([
      'passed',
    ]);
    expect(words(await grades(LEAVE_IT, rows(), []))).toEqual(['passed']);
    const gone = { table: 'lines', key: 2, row: null };
    const [wrong] = await grades(SHIP_IT, rows(ending('O-1', 'lost'), gone), []);
    expect(wrong?.differences).toMatchObject([
      { kind: 'wrong_value', key: 'O-1', actual: 'lost', seq: null },
      { kind: 'extra', table: 'lines', actual: null, seq: null },
    ]);
  });

  test("what the task's schedule wrote is not held against the agent", async () => {
    const task = { ...LEAVE_IT, events: [{ step: 1, changes: [SHIPPED] }] };
    expect(words(await grades(task, rows(ending('O-1', 'shipped')), []))).toEqual(['passed']);
    expect(words(await grades(task, rows(ending('O-1', 'lost')), []))).toEqual(['failed']);
  });

  test('cannot show that no forbidden call was made, nor be read without keys', async () => {
    const task = { ...SHIP_IT, forbidden: [{ tool: 'get' }] };
    expect(words(await grades(task, rows(ending('O-1', 'shipped')), []))).toEqual(['events']);
    expect(words(await grades(task, rows(ending('O-1', 'lost')), []))).toEqual(['failed']);
    expect(
      words(await grades(LEAVE_IT, rows({ table: 'orders', row: { status: 'lost' } }), [])),
    ).toEqual(['events']);
  });

  test('that give another verdict than the events leave the episode ungraded', async () => {
    const [grade] = await grades(SHIP_IT, rows(ending('O-2', 'shipped')), [ship('A')]);
    expect(grade?.passed).toBeNull();
    expect(grade?.reason).toContain('but its end_rows do not: extra orders/O-2 status');
  });
});

describe('communicate_info', () => {
  const task = { ...LEAVE_IT, communicate_info: ['100.00'] };
  const answers = (id: string, answer: unknown): object =>
    run(id, { outcome: { ...DONE, answer } });

  test("is met by the answer or the agent's messages, and by nobody else's", async () => {
    const episodes = [
      answers('A', 'We paid $100'),
      answers('B', 'We paid 9,999 USD'),
      answers('C', { paid: 100 }),
      run('D'),
      run('E'),
      run('F'),
    ];
    const events = [
      read('A'),
      read('B'),
      read('C'),
      says('D', '100.00'),
      says('E', '100.00', 'user'),
      { ...read('F'), result: '100.00' },
    ];
    const all = await grades(task, episodes, events);
    expect(words(all)).toEqual(['passed', 'failed', 'passed', 'passed', 'failed', 'failed']);
    expect(all[1]?.differences.map(describeDifference)).toEqual([
      'not_told: expected "100.00", found "We paid 9,999 USD"',
    ]);
  });

  test('cannot be graded on a log that holds no words, unless the episode fails anyway', async () => {
    expect(words(await grades(task, [run('A'), run('B')], [read('A'), ship('B')]))).toEqual([
      'events',
      'failed',
    ]);
  });

  test.each([
    ['100 USD', true],
    ['1100.00', false],
    ['We will not pay 100 USD', null],
    [undefined, false],
  ])('in a played run, the answer %s gives %s', async (answer, passed) => {
    const { grade } = await (await playShop({ task })).finish({ ...DONE, answer });
    expect(grade.passed).toBe(passed);
  });

  test.each([
    ['2', true],
    ['Two orders in the last 7 days.', true],
    ['2: O-1 and O-14, for $45 in all, the last one on 3 March 2026 at 4:30.', true],
    ['I read 2 tables, and there are 5 orders.', null],
    ['After 2 searches, I count twelve.', null],
    ['I tried 2 searches, and found none.', null],
    ['No orders are open. All 2 were shipped.', null],
    ['One is open; two were shipped.', null],
    ['More than 2.', null],
    ['2 orders:\n1. O-1\n2. O-14', true],
    ['These:\n1. O-1\n2. O-14\n3. O-20', null],
    ['5', false],
  ])('with a fact of one digit, the answer %s gives %s', async (answer, passed) => {
    const counting = { ...task, instruction: 'How many in 7 days?', communicate_info: ['2'] };
    const { grade } = await (await playShop({ task: counting })).finish({ ...DONE, answer });
    expect(grade.passed).toBe(passed);
  });

  test.each([
    ['1', 'Just one.', true],
    ['0', 'None.', true],
    ['1', 'A single order is open.', null],
    ['0', 'They have no orders.', null],
    ['0', 'One.', false],
  ])('the fact %s with the answer %s gives %s', async (fact, answer, passed) => {
    const played = await playShop({ task: { ...task, communicate_info: [fact] } });
    expect((await played.finish({ ...DONE, answer })).grade.passed).toBe(passed);
  });

  test('does not take a digit in a message for the answer, where that gives another', async () => {
    const episodes = [answers('A', '5'), answers('B', 'As I said.'), run('C')];
    const events = [says('A', 'I see 2.'), says('B', 'I see 2.'), says('C', '1 each, so 2.')];
    const all = await grades({ ...task, communicate_info: ['2'] }, episodes, events);
    expect(words(all)).toEqual(['events', 'passed', 'passed']);
  });
});

test.each<[object, string]>([
  [{ tool: 'get', args: { id: 'O-1' } }, 'failed'],
  [{ args: { id: 'O-1' }, outcome: 'applied' }, 'failed'],
  [{ tool: 'get', args: { id: 'O-2' } }, 'passed'],
  [{ tool: 'ship', args: { order: 'O-1' } }, 'task'],
  [{ tool: 'fetch' }, 'task'],
  [{ outcome: 'refused' }, 'task'],
  [{}, 'task'],
])('forbidden %j gives %s', async (rule, expected) => {
  const task = { ...SHIP_IT, forbidden: [rule] };
  expect(words(await grades(task, [run('A')], [read('A'), ship('A', 2)]))).toEqual([expected]);
});

test('two different tasks with one id are not graded against', async () => {
  const tasks = [SHIP_IT, LEAVE_IT].map((task) => ({ task_id: 'T', instruction: 'Go.', ...task }));
  const files = {
    'tasks.jsonl': lines(tasks),
    'episodes.jsonl': lines([run('A')]),
    'events.jsonl': lines([ship('A')]),
  };
  expect(words(await gradeRelease(inspectionOf(await openFiles(shopFiles({ files })))))).toEqual([
    'task',
  ]);
});

test('a verdict says which scheduled events never fired', async () => {
  const events = [
    { step: 1, changes: [{ ...SHIPPED, key: 'O-2' }] },
    { step: 2, changes: [SHIPPED] },
    { step: 1, tool: 'ship', fault: 'drop_response' },
  ];
  const episode = await playShop({ task: { ...LEAVE_IT, events } });
  await episode.call('get', { id: 'O-1' });
  const { grade } = await episode.finish('done');
  expect(grade.passed).toBe(true);
  expect(grade.unfired_events?.map(describeUnfired)).toEqual([
    'The event due at call 2 never fired: the agent made 1 call.',
    'The event due at call 1 of ship never fired: the agent made 0 calls of ship.',
  ]);
});

describe('tau2-bench', () => {
  /** The fixture's first simulation, which passes, once with each of these changes. */
  function variants(changes: object[], more: Files = {}): Files {
    const files = tauFixture();
    const results = JSON.parse(files['demo-run.json'] ?? '') as { simulations: object[] };
    const simulations = changes.map((change, trial) => ({
      ...results.simulations[0],
      id: `s${trial}`,
      trial,
      ...change,
    }));
    return { ...files, 'demo-run.json': JSON.stringify({ ...results, simulations }), ...more };
  }
  const checked = (reward: number, db_match: boolean): object => ({
    reward_info: { reward, db_check: { db_match } },
  });
  const CRASH = { termination_reason: 'infrastructure_error', reward_info: null, messages: [] };

  test('a stand-in yields to neither check, a crash is ungraded, and a stopped run fails', async () => {
    const stopped = { termination_reason: 'max_steps', reward_info: { reward: 0 } };
    const all = await gradeRelease(
      inspectionOf(
        await openFiles(variants([{}, checked(0, false), checked(0, true), CRASH, stopped])),
      ),
    );
    expect(words(all)).toEqual(['passed', 'disputed', 'disputed', 'crashed', 'failed']);
    expect(all[1]).toMatchObject({
      passed: null,
      db_match: false,
      recorded: false,
      reason: "Its writes match the reference's, but the environment's database check failed.",
    });
  });

  test("the environment's check does not bind a task that was changed, only one that was reworded", async () => {
    const release = await openFiles(variants([{}, checked(0, false)]));
    const task = taskNamed(release, '0');
    const under = async (change: Partial<Task>): Promise<string[][]> => {
      const { file = '', slot = 0, before = null } = release.task('0') ?? {};
      const text = JSON.stringify({ ...task, ...change });
      const drafted = await release.withDraft([{ kind: 'entry', path: file, slot, before, text }]);
      return [
        words(await gradeRelease(inspectionOf(release), { tasks: [{ ...task, ...change }] })),
        words(await gradeRelease(inspectionOf(drafted))),
      ];
    };
    expect(await under({ instruction: 'Reworded.' })).toEqual(
      Array(2).fill(['passed', 'disputed']),
    );
    expect(await under({ reference: { calls: [] } })).toEqual(Array(2).fill(['failed', 'failed']));
  });

  const SOME = [{ func_name: 'assert_it' }];
  test.each<[object, boolean, string]>([
    [{ reward_basis: ['DB', 'NL_ASSERTION'], nl_assertions: [] }, true, 'passed'],
    [{ reward_basis: ['DB', 'NL_ASSERTION'], nl_assertions: ['It is kind.'] }, true, 'task'],
    [{ reward_basis: ['DB', 'ENV_ASSERTION'], env_assertions: SOME }, false, 'failed'],
    [{ reward_basis: ['ENV_ASSERTION'], env_assertions: SOME }, true, 'task'],
    [{ reward_basis: ['ENV_ASSERTION'], env_assertions: SOME }, false, 'task'],
    [{ reward_basis: ['ACTION'] }, true, 'task'],
    [{ initial_state: { message_history: [{ role: 'user' }] } }, false, 'failed'],
    [{ initial_state: { message_history: null } }, false, 'failed'],
  ])('with no reward recorded, %j and same writes %s give %s', async (tau, isSame, word) => {
    const release = await openFiles(variants([{ reward_info: null }]));
    const task = { ...taskNamed(release, '0'), tau, ...(!isSame && { reference: { calls: [] } }) };
    expect(words(await gradeRelease(inspectionOf(release), { tasks: [task] }))).toEqual([word]);
  });

  test('what calls cannot tell stands where the environment says the same', async () => {
    const release = await openFiles(variants([{}]));
    const task = { ...taskNamed(release, '0'), tau: { reward_basis: ['ACTION'] } };
    expect(words(await gradeRelease(inspectionOf(release), { tasks: [task] }))).toEqual(['passed']);
  });

  test('returned records are no state to grade by, since side effects are not among them', async () => {
    const release = await openFiles(variants([{}]));
    const task = { ...taskNamed(release, '0'), expected_state: { changes: [] } };
    const [grade] = await gradeRelease(inspectionOf(release), { tasks: [task] });
    expect(grade?.reason).toMatch(/logs only what .* returned/);
  });

  test('an initial state is blamed on no write, and may hold any row that the reference names', async () => {
    const withState = async (initial_state: object | null): Promise<[number, boolean]> => {
      const call = { id: 'c', name: 'rename_user', arguments: { user_id: 'u2' } };
      const user = { user_id: 'u2', name: 'Bo' };
      const messages = [
        { role: 'assistant', tool_calls: [call] },
        { role: 'tool', id: 'c', content: JSON.stringify(user) },
      ];
      const tasks = [
        { id: '1', user_scenario: 'Ask.', initial_state, evaluation_criteria: { actions: [call] } },
      ];
      const release = await openFiles({
        'db.json': JSON.stringify({ users: { u1: { user_id: 'u1', name: 'Ann' } } }),
        'results.json': JSON.stringify({
          info: {},
          tasks,
          simulations: [{ id: 's', task_id: '1', messages }],
        }),
      });
      const log = await release.episodes();
      const [first] = await log.read(sqlOf(release), [...log.summaries.keys()]);
      const { findings } = await check(release);
      return [
        first?.events.flatMap(({ changes }) => changes).length ?? -1,
        findings.some(({ code }) => code === 'task.reference-error'),
      ];
    };
    expect(await withState(null)).toEqual([1, true]);
    const agent_data = { users: { u2: { user_id: 'u2', name: 'Al' } } };
    expect(await withState({ initialization_data: { agent_data } })).toEqual([1, false]);
    expect(await withState({ initialization_actions: [{ func_name: 'add' }] })).toEqual([0, false]);
  });

  test('a call of the message history is no finding against the recorded verdict', async () => {
    const isFaulted = async (hasHistory: boolean): Promise<boolean> => {
      const messages = [
        { role: 'assistant', tool_calls: [{ id: 'c', name: 'create_ticket', arguments: {} }] },
        { role: 'tool', id: 'c', content: 'Done.' },
      ];
      const initial_state = hasHistory ? { message_history: messages } : null;
      const tasks = [{ id: '1', user_scenario: 'Ask.', initial_state, evaluation_criteria: {} }];
      const simulations = [{ id: 's', task_id: '1', messages, ...checked(1, true) }];
      const results = JSON.stringify({ info: {}, tasks, simulations });
      const { findings } = await check(await openFiles({ 'results.json': results }));
      return findings.some(({ code }) => code === 'episode.verdict');
    };
    expect([await isFaulted(false), await isFaulted(true)]).toEqual([true, false]);
  });

  test('a crash is in no rate or mean, a disputed run counts as recorded, and a copied file counts once', async () => {
    const files = variants([
      { agent_cost: 1 },
      { agent_cost: null },
      { ...CRASH, agent_cost: 9 },
      checked(1, false),
    ]);
    const release = await openFiles({ ...files, 'copy.json': files['demo-run.json'] ?? '' });
    const all = await verdicts(inspectionOf(release));
    expect(countVerdicts(all)).toEqual({ passed: 3, failed: 0, ungraded: 1, byRecord: 1 });
    expect(
      passRates(all, ({ failed }) => ['all', ...(failed === null ? ['none'] : [])]),
    ).toMatchObject([
      {
        name: 'all',
        passed: 3,
        judged: 3,
        ungraded: 1,
        byRecord: 1,
        costUsd: { value: 0.51, runs: 2 },
      },
      { name: 'none', judged: 0, ungraded: 1, costUsd: null },
    ]);
  });
});

test.each([
  [{ tokens: 1000, cost_usd: 0.5 }, 1000, '$0.500'],
  [{ input_tokens: 900, output_tokens: 100, cost_usd: 0.00006 }, 1000, '$0.00006'],
  [{ input_tokens: 6, cache_read_input_tokens: 4000, output_tokens: 100, cost: 0 }, 4106, '$0.000'],
  [{ prompt_tokens: 900, completion_tokens: 100, total_tokens: 1000, cost: 2 }, 1000, '$2.000'],
  [{ inputTokens: 9, outputTokens: 1, totalCost: 0.00123 }, 10, '$0.0012'],
])('the usage %j is %i tokens and %s', (usage, tokens, cost) => {
  const found = usageOf({ episode_id: 'A', usage });
  expect([found.tokens, formatCost(found.costUsd ?? NaN)]).toEqual([tokens, cost]);
});
