import { appendFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { scratchFolder } from '../../../test/command';
import { GET, ORDER, SHIP, shopFiles } from '../../../test/engine-fixture';
import { memoryEnvironment } from '../../../test/memory-environment';
import {
  apiError,
  note,
  references,
  startStandIn,
  type Answer,
  type Asked,
  type Behaviour,
  type Said,
} from '../../../test/model-stand-in';
import { openFiles, openForAllTests } from '../../../test/releases';
import { soundFiles } from '../../../test/sample/files';
import { Runner } from '../../core/environment/runner';
import { statsOf } from '../../core/episodes/stats';
import { verdictsOfRuns } from '../../core/episodes/triage';
import { jsonLinesText } from '../../core/format/json';
import type { Task } from '../../core/format/task';
import { readRecording, type Recording } from '../../core/play/read-recording';
import { evalOptions, type EvalFlags } from '../cli/eval-options';
import { diskSource } from '../disk-source';
import { evaluate, type Tally } from './evaluate';
import { lock } from './lock';
import { digestOf } from './plan';
import { Secret } from './secret';

const KEY = 'sk-test-Zq81hT0pLm4vXc77Rw';
const GET_1: Said = { calls: [['get', { id: 'O-1' }]] };
const SHIP_1: Said = { calls: [['ship', { id: 'O-1' }]] };
const DONE: Said = { calls: [['finish', { outcome: 'shipped' }]] };
const FULL = { promptTokens: 1000 };
const play: Behaviour = ({ messages }) => (messages.length === 2 ? SHIP_1 : DONE);

const TASK = {
  task_id: 'T',
  instruction: 'Ship O-1.',
  policies: ['P'],
  allowed_outcomes: ['shipped'],
  expected_state: { changes: [{ table: 'orders', key: 'O-1', set: { status: 'shipped' } }] },
};
const SCRIPT = {
  ...TASK,
  task_id: 'U',
  instruction: 'You are Ada. You want O-1.',
  allowed_outcomes: [],
  tau: {},
};
const sample = await openForAllTests(await soundFiles());
const shop = await openForAllTests(
  shopFiles({
    tools: [
      GET,
      SHIP,
      { ...GET, name: 'orders.peek' },
      { name: 'look', target: ORDER, requestor: 'user' },
    ],
    files: {
      'tasks.jsonl': jsonLinesText([
        TASK,
        SCRIPT,
        { ...TASK, task_id: 'LOST', events: [{ step: 1, fault: 'drop_response' }] },
      ]),
    },
  }),
);

interface Ran {
  tally: Tally;
  asked: Asked[];
  folder: string;
  runs: Recording[];
  first: Recording;
}

async function run(
  behave: Behaviour | Answer[],
  flags: Partial<EvalFlags> = {},
  runner = new Runner(shop),
): Promise<Ran> {
  const { url, asked, close } = await startStandIn(
    Array.isArray(behave) ? (_, number) => behave[number - 1] ?? DONE : behave,
  );
  onTestFinished(close);
  const { record: folder = scratchFolder(), task: ids = ['T'] } = flags;
  const usual = { model: 'm', baseUrl: url, trials: 1, maxSteps: 100, retries: 2, timeout: 20 };
  const options = evalOptions({ ...usual, ...flags, record: folder }, new Secret(KEY));
  const tasks = ids.map((id) => runner.original.task(id)?.value as Task);
  const tally = await evaluate(runner, tasks, options);
  const runs =
    tally.episodes.length > 0 ? await readRecording(runner.original, await diskSource(folder)) : [];
  return { tally, asked, folder, runs, first: runs[0] as Recording };
}

async function rates({ runs }: Ran, release = shop): Promise<unknown[]> {
  const { agents } = statsOf(await verdictsOfRuns(release, runs));
  return agents.map(({ agent, rate, ungraded }) => [agent, rate, ungraded]);
}

const wholeText = (folder: string): string =>
  readdirSync(folder)
    .map((name) => readFileSync(join(folder, name), 'utf8'))
    .join();

describe('scores', () => {
  const tasks = sample.tasks.map(({ value }) => value).filter(({ reference }) => reference);
  const task = tasks.map(({ task_id }) => task_id);

  test('references pass, also when handed off, an idle model fails, and the three are compared', async () => {
    const [record, runner] = [scratchFolder(), new Runner(sample)];
    await run(references(tasks), { task, record, trials: 2 }, runner);
    const handed = await run(references(tasks), { task, record, handoffAt: 100 }, runner);
    const all = await run(() => ({ text: 'Hm.' }), { task, record, model: 'idle' }, runner);

    expect(await rates(all, sample)).toEqual([
      ['idle', 0, 0],
      ['m', 1, 0],
      ['m (handoff_at 100)', 1, 0],
    ]);
    expect(all.runs).toHaveLength(4 * tasks.length);
    const notes = handed.runs.flatMap(({ handoffs = [] }) => handoffs);
    expect(notes.length).toBeGreaterThan(tasks.length);
    expect(notes.filter(({ sent_back }) => sent_back)).toEqual([]);
  });

  test('episodes at once on an environment stay apart, and its crash is not the agent’s', async () => {
    const runner = new Runner(shop, memoryEnvironment());
    expect(await rates(await run(play, { trials: 3, jobs: 3 }, runner))).toEqual([['m', 1, 0]]);

    const crashed = await run([{ calls: [['crash', {}]] }], {}, runner);
    expect(await rates(crashed)).toEqual([['m', null, 1]]);
    expect(crashed.asked).toHaveLength(1);
  });
});

describe('what a model does', () => {
  test('it is given the agent’s view, and nothing from the package’s own variables', async () => {
    vi.stubEnv('OPENAI_ORG_ID', 'org-1');
    vi.stubEnv('OPENAI_CUSTOM_HEADERS', 'X-Private: 1');
    onTestFinished(() => void vi.unstubAllEnvs());
    const { asked, first } = await run([{ calls: [['orders_peek', { id: 'O-1' }]] }, SHIP_1]);

    expect(asked[0]?.tools?.map((tool) => tool.function.name)).toEqual([
      'get',
      'ship',
      'orders_peek',
      'finish',
    ]);
    expect(asked[0]?.messages[0]?.content).toContain('Ship small orders only.');
    expect(JSON.stringify(asked)).not.toMatch(/classified|expected_state|org-1|x-private/i);
    expect(asked[0]?.headers.authorization).toBe(`Bearer ${KEY}`);
    expect(first.events[0]).toMatchObject({ tool: 'orders.peek', outcome: 'read' });
  });

  test('odd replies are recorded as what they are, and the episode goes on', async () => {
    const { first } = await run([
      {
        calls: [
          ['get', '{"id": O-1}'],
          ['fly', ''],
        ],
      },
      { text: 'I wi', finishReason: 'length' },
      { calls: [['ship', '']], finishReason: 'length' },
      { calls: [['finish', {}]] },
      {
        calls: [
          ['ship', { id: 'O-1' }],
          ['finish', { outcome: 'shipped' }],
          ['ship', { id: 'O-2' }],
        ],
      },
    ]);
    const calls = first.events.filter(({ type }) => type === 'call');
    expect(calls).toMatchObject([
      { args: '{"id": O-1}', outcome: 'invalid', turn: 1, parallel: true },
      { tool: 'fly', args: {}, outcome: 'invalid', turn: 1, message: 'There is no tool "fly".' },
      { args: '', message: 'ship: the arguments are not JSON: the reply was cut off' },
      { tool: 'ship', outcome: 'applied', turn: 5 },
    ]);
    expect(calls[0]?.message).toContain('not JSON');
    expect(first.events[2]).toMatchObject({ text: 'I wi', finish_reason: 'length' });
    expect(first.events.map(({ text }) => text).join()).toMatch(
      /finish {} was not accepted.*calls ship after finish/,
    );
    expect(first.episode).toMatchObject({ passed: true, ended_by: 'finish' });
  });

  test.each<[string, Answer[], Partial<EvalFlags>, string]>([
    ['a refusal', [{ refusal: 'No.' }], {}, 'refusal'],
    ['a filtered reply', [{ finishReason: 'content_filter' }], {}, 'content_filter'],
    ['two replies with no call', [{ text: 'Done.' }, { text: 'Done!' }], {}, 'silence'],
    ['two cut-off replies', [{ finishReason: 'length' }, { finishReason: 'length' }], {}, 'limit'],
    ['too many steps', [GET_1, GET_1], { maxSteps: 2 }, 'limit'],
    ['too many tokens', [GET_1], { maxTokens: 220 }, 'limit'],
    [
      'too many tokens that nobody counts',
      [{ ...GET_1, promptTokens: null }],
      { maxTokens: 200 },
      'limit',
    ],
    ['a full context', [apiError(400, 'Too long.', 'context_length_exceeded')], {}, 'limit'],
  ])('%s fails the episode', async (_, then, flags, ended_by) => {
    const ran = await run([SHIP_1, ...then], { ...flags, agent: 'm' });
    expect(ran.first.episode).toMatchObject({ ended_by, passed: false });
    expect(await rates(ran)).toEqual([['m', 0, 0]]);
  });

  test('a second model plays the user, whose script and tools the agent never gets', async () => {
    const user: Said[] = [
      { text: 'Send O-1.' },
      {
        calls: [
          ['look', { id: 'O-1' }],
          ['ship', { id: 'O-2' }],
        ],
      },
      { text: '###STOP###' },
    ];
    const agent: Said[] = [SHIP_1, { text: 'It is on its way.' }];
    const { first, asked } = await run(
      ({ model }) => (model === 'u' ? user : agent).shift() ?? {},
      {
        task: ['U'],
        userModel: 'u',
      },
    );
    const seenBy = (name: string): string =>
      JSON.stringify(asked.filter(({ model }) => model === name));
    expect(seenBy('m')).toContain('Send O-1.');
    expect(seenBy('m')).not.toMatch(/Ada|"look"/);
    expect(seenBy('u')).toMatch(/You are Ada.*It is on its way/);
    expect(seenBy('u')).not.toContain('Ship small orders');
    const calls = first.events.filter(({ type }) => type === 'call');
    expect(calls.map(({ actor, tool }) => [actor, tool])).toEqual([
      ['agent', 'ship'],
      ['user', 'look'],
    ]);
    expect(first.episode).toMatchObject({
      passed: true,
      ended_by: 'user',
      usage: { requests: 2 },
      user_usage: { requests: 3 },
    });
  });
});

describe('an endpoint that fails', () => {
  const stall: Answer = (response) => void response.writeHead(200).write('{"choi');
  const page: Answer = (response) =>
    void response.writeHead(200, { 'retry-after-ms': '1' }).end('<html>');

  test('rate limits, server errors, a hang and a page that is no reply are retried', async () => {
    const faults = [
      stall,
      apiError(429, 'Slow down.', 'rate_limit_exceeded'),
      apiError(503, 'Busy.'),
      page,
      { finishReason: 'abort' },
    ];
    const { first } = await run((...asked) => faults.shift() ?? play(...asked), {
      retries: 8,
      timeout: 1,
    });
    expect(first.events).toHaveLength(1);
    expect(first.episode).toMatchObject({ passed: true, usage: { tokens: 220 } });
  });

  test('what still fails is a crash, which the next start replaces', async () => {
    const crashed = await run(() => apiError(500, 'Oops.'));
    expect(crashed.asked).toHaveLength(3);
    expect(crashed.tally.failedRequests).toBe(3);
    expect(await rates(crashed)).toEqual([['m', null, 1]]);

    const again = await run([SHIP_1], { record: crashed.folder });
    expect(await rates(again)).toEqual([['m', 1, 0]]);
    expect((await run([], { record: crashed.folder })).asked).toEqual([]);
  });

  test.each([
    [401, 'invalid_api_key', 'OPENAI_API_KEY'],
    [404, 'model_not_found', "model's name"],
    [429, 'insufficient_quota', 'no credit'],
    [307, null, '--base-url'],
  ])('%i %s stops the run at once', async (status, code, advice) => {
    const refusal = apiError(
      status,
      `Not with ${KEY}, sk-te****77Rw or ${KEY.slice(0, 20)}.`,
      code,
    );
    const { tally, asked, folder } = await run(() => refusal, { trials: 5, jobs: 1 });
    expect(asked).toHaveLength(1);
    expect(tally.stopped?.message).toContain(advice);
    expect(tally.stopped?.message).toContain('Not with [redacted], [redacted] or [redacted].');
    expect(wholeText(folder)).toBe(',');
  });

  test('ten episodes in a row with no answer stop the run, and hold up no later start', async () => {
    const flags = { trials: 12, jobs: 1, record: scratchFolder() };
    const refuse = (): Answer => apiError(400, 'Tools are off.');
    const { tally, asked } = await run(refuse, flags);
    expect([asked.length, tally.stopped?.message]).toEqual([
      10,
      expect.stringContaining('Tools are off'),
    ]);
    expect((await run(refuse, flags)).asked).toHaveLength(12);
  });

  test('a word that stands in for a key is masked only in errors', () => {
    const secret = new Secret('anything');
    expect(secret.strip('Is there anything else?')).toBe('Is there anything else?');
    expect(secret.stripMessage('Wrong key: anything.')).toBe('Wrong key: [redacted].');
  });

  test('a key that is echoed reaches no recording', async () => {
    const escaped = `{"id": "\\u0073${KEY.slice(1)}"}`;
    const echo: Said = {
      text: `Your key is ${KEY}`,
      calls: [
        ['get', escaped],
        ['get', { [KEY]: 1 }],
      ],
    };
    const { folder } = await run([echo, apiError(400, `Bearer ${KEY} ${btoa(KEY)}`)]);
    expect(wholeText(folder)).toContain('Your key is [redacted]');
    expect(wholeText(folder)).not.toContain(KEY.slice(8));
    expect(wholeText(folder)).not.toContain(btoa(KEY).slice(8));
  });
});

describe('going on', () => {
  test('the limit on cost counts earlier starts, and fails no episode', async () => {
    // Each reply costs $1.10.
    const flags = {
      trials: 3,
      jobs: 1,
      inputPrice: 1e4,
      outputPrice: 1e4,
      record: scratchFolder(),
    };
    const stopped = await run(play, { ...flags, maxCost: 3 });
    expect(stopped.asked).toHaveLength(3);
    expect(await rates(stopped)).toEqual([['m', 1, 1]]);
    expect((await run(play, { ...flags, maxCost: 3 })).asked).toEqual([]);

    const rest = await run(play, { ...flags, maxCost: 10 });
    expect(statsOf(await verdictsOfRuns(shop, rest.runs)).agents).toMatchObject([
      { mean_tokens: 220, mean_cost_usd: expect.closeTo(2.2) as unknown },
    ]);
    expect(rest.tally.costUsd).toBeCloseTo(7.7);
    expect(rest.runs.map(({ episode }) => [episode.trial, episode.usage?.cost_usd])).toEqual([
      [1, 2.2],
      [2, 2.2],
      [3, 2.2],
    ]);
  });

  test('what was played without prices counts at the present ones', async () => {
    const { folder: record } = await run(play);
    const prices = { inputPrice: 1e4, outputPrice: 1e4, maxCost: 2 };
    const { asked, tally } = await run(play, { ...prices, record, trials: 2 });
    expect([asked.length, tally.costUsd]).toEqual([0, 2.2]);
  });

  test('a contract that gives other results is refused, and a corrected task is graded anew', async () => {
    const edited = async (tools: object[], task: object): Promise<Runner> =>
      new Runner(await openFiles(shopFiles({ tools, task: { ...TASK, ...task } })));
    const wrong = await edited([GET, SHIP], { allowed_outcomes: ['sent'] });
    const { folder: record, first } = await run(play, {}, wrong);
    expect(first.episode.passed).toBe(false);

    const corrected = await edited([GET, SHIP], {});
    const again = await run(play, { record }, corrected);
    expect([again.asked, await rates(again, corrected.original)]).toEqual([[], [['m', 1, 0]]]);

    const guards = [{ require: 'false', reason_code: 'CLOSED' }];
    const closed = await edited([GET, { ...SHIP, guards }], {});
    await expect(run(play, { record }, closed)).rejects.toThrow('now give other results');
  });

  test('a run on another machine holds its lock', async () => {
    const path = join(scratchFolder(), 'lock');
    onTestFinished(await lock(path));
    writeFileSync(path, '7 elsewhere');
    await expect(lock(path)).rejects.toThrow('process 7 on elsewhere');
  });

  test('an episode whose line was cut short is played again, and counted once', async () => {
    const { folder: record } = await run(play, { trials: 2, jobs: 1 });
    const path = join(record, 'episodes.jsonl');
    writeFileSync(path, readFileSync(path, 'utf8').slice(0, -40));
    appendFileSync(join(record, 'events.jsonl'), '{"episode_id": "T-');
    const again = await run(play, { trials: 2, record });
    expect(again.asked).toHaveLength(2);
    expect(again.runs.map(({ episode }) => [episode.trial, episode.passed])).toEqual([
      [1, true],
      [2, true],
    ]);
  });

  test('another agent of the same name, other tools, and a second copy of the run are refused', async () => {
    const { folder: record } = await run(play);
    await expect(run(play, { record, agent: 'm', temperature: 0 })).rejects.toThrow(
      'other settings',
    );
    await expect(run(play, { record }, new Runner(shop, memoryEnvironment()))).rejects.toThrow(
      'have changed',
    );
    writeFileSync(join(record, `.eval-${digestOf('m')}.lock`), `${process.ppid} ${hostname()}`);
    await expect(run(play, { record })).rejects.toThrow('under way already');
  });
});

describe('handoffs', () => {
  const flags = { handoffAt: 1000 };

  test('a task is solved across two, and each agent has only the task, the note and what that names', async () => {
    const { first, asked } = await run(
      [
        {
          calls: [
            ['get', { id: 'O-2' }],
            ['get', { id: 'O-1' }],
          ],
          ...FULL,
        },
        note({ memory_keys: ['call-2'], verified: ['O-1 is open'], agent_id: 'me' }),
        { ...SHIP_1, ...FULL },
        note({
          changed_artifacts: ['orders/O-1: shipped'],
          commands_and_results: ['get: read', 'ship: applied'],
        }),
      ],
      flags,
    );
    expect(first.episode.passed).toBe(true);
    expect(first.events.flatMap(({ tool, agent_id }) => (tool ? [agent_id] : []))).toEqual([
      'agent-1',
      'agent-1',
      'agent-2',
    ]);
    expect(first.events.at(-1)?.agent_id).toBe('agent-3');
    expect(first.handoffs).toMatchObject([
      { seq: 3, unsupported: [], manifest: { agent_id: 'agent-1', token_snapshot: 1010 } },
      { seq: 6, unsupported: [], manifest: { agent_id: 'agent-2' } },
    ]);
    const [second, third] = [asked[2]?.messages ?? [], asked[4]?.messages ?? []];
    expect(second).toHaveLength(2);
    expect(second[1]?.content).toMatch(/Ship O-1\..*O-1 is open.*Result call-2.*"total":30/s);
    expect(second[1]?.content).not.toContain('O-2');
    expect(third[1]?.content).not.toMatch(/Result|is open/);
  });

  test('a false note is sent back once, and a second one is marked for the next agent', async () => {
    const lie = note({ changed_artifacts: ['orders/O-1'] });
    const mended = await run([{ ...GET_1, ...FULL }, lie, note(), SHIP_1], flags);
    const problems = ['changed_artifacts has "orders/O-1", but no call changed it'];
    expect(mended.asked[2]?.messages.at(-1)?.content).toContain(problems[0]);
    expect(mended.first.handoffs).toMatchObject([{ unsupported: [], sent_back: { problems } }]);

    const { first, asked } = await run([{ ...GET_1, ...FULL }, lie, lie], flags);
    expect(first.handoffs).toMatchObject([{ unsupported: [{ entry: 'orders/O-1' }] }]);
    expect(asked[3]?.messages[1]?.content).toContain('Do not rely on');
  });

  test('the check does not tell how a call ended whose response was lost', async () => {
    const claim = note({ changed_artifacts: ['O-2'], commands_and_results: ['ship: applied'] });
    const refused: Said = { calls: [['ship', { id: 'O-2' }]], ...FULL };
    const { first } = await run([refused, claim], { ...flags, task: ['LOST'] });
    expect(first.events[0]).toMatchObject({ outcome: 'rejected', dropped: true });
    expect(first.handoffs?.[0]?.sent_back).toBeUndefined();
  });

  test('a blocked note ends the run, and so do two that break the schema', async () => {
    const blocked = await run([{ ...GET_1, ...FULL }, note({ status: 'blocked' })], flags);
    expect(blocked.asked).toHaveLength(2);
    expect(blocked.first.episode).toMatchObject({ ended_by: 'blocked', passed: false });

    const { first, asked } = await run(
      [{ ...SHIP_1, ...FULL }, note({ status: 'done' }), { text: 'No.' }],
      flags,
    );
    expect(asked[2]?.messages.at(-1)?.content).toContain('status');
    expect(first.episode).toMatchObject({ ended_by: 'invalid_note', passed: false });
    expect(first.handoffs).toBeUndefined();
  });
});
