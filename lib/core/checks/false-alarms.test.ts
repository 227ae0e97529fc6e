import { describe, expect, it } from 'vitest';
import {
  check,
  checkPlanted,
  named,
  Planter,
  soundFiles,
  type Plant,
} from '../../../test/check-fixture';
import type { Files } from '../../../test/files';
import { exportFiles, openFiles } from '../../../test/releases';
import { jsonLinesText, type JsonObject } from '../format/json';

const DEPOTS = 'state/depots.jsonl';
const inLogs = (p: Planter, from: RegExp, to: string): Planter =>
  p.replace('events.jsonl', from, to).replace('episodes.jsonl', from, to);

const HARMLESS: [string, Plant][] = [
  [
    'events in any order of lines',
    (p) => p.file('events.jsonl', jsonLinesText(p.read('events.jsonl').reverse())),
  ],
  ['ids that another newId made', (p) => inLogs(p, /CH-N0*(\d+)/g, 'CH-x$1')],
  ['times spelt another way', (p) => inLogs(p, /08:30:00Z/g, '08:30:00.000+00:00')],
  ['a log without results', (p) => p.set('events.jsonl', {}, { result: undefined })],
  [
    'a column set to the value that it had',
    (p) => p.event('EP-04', 4, { 'changes.0.set.currency': 'NZD' }),
  ],
  ['a null link', (p) => p.set('state/hires.jsonl', { hire_id: 'H-1020' }, { depot_id: null })],
  ['prose in a column with a date name', (p) => p.set(DEPOTS, {}, { runs_on: 'diesel' })],
  ['a currency for one prefix', (p) => p.set(DEPOTS, {}, { rent_cents: 5, rent_currency: 'NZD' })],
  ['a list of whole amounts', (p) => p.set(DEPOTS, {}, { rent_cents: [5, 6], currency: 'NZD' })],
  [
    'a guard on a hidden column',
    (p) =>
      p.tool('dispatch_hire', {
        'guards.4': { require: "customer.risk_note != 'x'", reason_code: 'RISK' },
      }),
  ],
  [
    'arguments required through allOf',
    (p) =>
      p.tool('hold_hire', {
        input_schema: { allOf: [{ required: ['idempotency_key', 'expected_version'] }] },
      }),
  ],
  [
    'a hidden value of a row that the task has nothing to do with',
    (p) =>
      p.set(
        'state/customers.jsonl',
        { customer_id: 'CUS-030' },
        { risk_note: 'The driver is here' },
      ),
  ],
  [
    'a hidden value inside a longer word',
    (p) => p.task('TASK-01', { instruction: 'Director is selling the businesses.' }),
  ],
  [
    'a file among changed_artifacts',
    (p) => p.set('handoffs.jsonl', {}, { 'manifest.changed_artifacts': ['src/main.py'] }),
  ],
  [
    'a note with a leap second and no version',
    (p) =>
      p.set(
        'handoffs.jsonl',
        {},
        { 'manifest.timestamp': '2016-12-31t23:59:60.5z', 'manifest.schema_version': undefined },
      ),
  ],
  [
    'an invariant with comments, WITH and a semicolon',
    (p) =>
      p.set(
        'manifest.json',
        {},
        {
          'invariants.0.sql':
            "-- it's fine\nWITH low AS (FROM products WHERE name = 'query(1)') SELECT * FROM low; -- done",
        },
      ),
  ],
];

describe('a sound release', () => {
  it('has no findings, and leaves only its absent signature unchecked', async () => {
    const report = await check(await openFiles(await soundFiles()));
    expect(report).toMatchObject({
      ok: true,
      findings: [],
      readiness: { answer: 'ready', reasons: [] },
      unchecked: [{ code: 'signature.invalid', cause: 'not-applicable' }],
    });
  });

  it.each(HARMLESS)('has none with %s', async (_name, plant) => {
    expect((await checkPlanted(plant)).findings).toEqual([]);
  });

  it('has its coverage', async () => {
    const { coverage } = await check(await openFiles(await soundFiles()));
    expect(coverage.byOutcome).toContainEqual({ name: 'held', tasks: ['TASK-04', 'TASK-05'] });
    expect(coverage.byPolicy.at(-1)).toEqual({ name: 'POL-KEY-ACCOUNTS', tasks: ['TASK-06'] });
    expect(coverage.byTool.at(-1)).toEqual({ name: 'search_hires', tasks: ['TASK-07'] });
    expect(coverage.guards.total - coverage.guards.untripped.length).toBe(2);
    expect(coverage.reasonCodes.unused).toEqual([
      'NOT_ON_HIRE',
      'NOT_RESERVED',
      'OUT_OF_STOCK',
      'TOO_LONG',
    ]);
    expect(coverage.doNothing).toEqual({ judged: 8, passes: [] });
  });
});

/** Three runs that each ship an order, retry, and are disturbed by ops under the same key. */
function foreign(adjust: (event: JsonObject, inRun: number, inLog: number) => JsonObject): Files {
  const orders = [1, 2, 3].map((n) => ({
    order_id: `O-${n}`,
    status: 'open',
    note: 'a',
    city: 'b',
    version: 4,
  }));
  const events = orders.flatMap(({ order_id }, index): JsonObject[] => {
    const head = {
      run_id: `run-${index + 1}`,
      task: `T-${index + 1}`,
      order_id,
      idempotency_key: 'k',
    };
    const ship = { ...head, action: 'ship', actor: 'agent', expected_version: 5 };
    return [
      {
        ...head,
        action: 'annotate',
        actor: 'ops',
        prev_version: 4,
        new_version: 5,
        validation: 'ok',
        delta: { note: 'c' },
      },
      { ...ship, prev_version: 5, new_version: 6, validation: 'ok', delta: { status: 'shipped' } },
      { ...ship, prev_version: 6, new_version: 6, validation: 'duplicate', delta: {} },
    ];
  });
  return {
    'orders.jsonl': jsonLinesText(orders),
    'tasks.jsonl': jsonLinesText(
      orders.map(({ order_id: id }, index) => ({
        id: `T-${index + 1}`,
        prompt: `Ship ${id}.`,
        expected: { orders: { [id]: { status: 'shipped' } } },
      })),
    ),
    'action_events.jsonl': jsonLinesText(
      events.map((event, index) => adjust(event, index % 3, index)),
    ),
  };
}

const withoutVersions = ({ prev_version, new_version, ...rest }: JsonObject): JsonObject => rest;

describe("another tool's release", () => {
  it.each<[string, Parameters<typeof foreign>[0]]>([
    ['no seq', (event) => event],
    ['seq from 0', (event, inRun) => ({ ...event, seq: inRun })],
    ['seq in tens', (event, inRun) => ({ ...event, seq: 10 + inRun * 10 })],
    ['one seq through all runs', (event, _inRun, inLog) => ({ ...event, seq: inLog + 1 })],
    ['no versions', withoutVersions],
    [
      'retries that echo the first call',
      (event, inRun) =>
        inRun === 2 ? { ...event, prev_version: 5, delta: { status: 'shipped' } } : event,
    ],
  ])('has no findings with %s, nor has its export', async (_name, adjust) => {
    const release = await openFiles(foreign(adjust));
    expect((await release.episodes()).summaries.size).toBe(3);
    expect((await check(release)).findings).toEqual([]);
    expect((await check(await openFiles(await exportFiles(release)))).findings).toEqual([]);
  });

  it('shows a gap where its runs count from 0', async () => {
    const files = foreign((event, inRun, inLog) => ({ ...event, seq: inLog === 5 ? 7 : inRun }));
    expect(named(await check(await openFiles(files)))).toEqual(['episode.sequence run-2']);
  });

  it('shows a stale write even where the log has no versions', async () => {
    const files = foreign((event, _inRun, inLog) =>
      withoutVersions(inLog === 1 ? { ...event, expected_version: 4 } : event),
    );
    const report = await check(await openFiles(files));
    expect(named(report)).toEqual(['episode.stale-write run-1']);
    expect(report.unchecked).toContainEqual({
      code: 'episode.version-gap',
      cause: 'lacked-input',
      reason: '3 episodes: The log does not state every row version.',
    });
  });

  it('tells a mistyped key in an expected state from a new row', async () => {
    const planter = new Planter(foreign((event) => event))
      .set('tasks.jsonl', { id: 'T-2' }, { 'expected.orders': { 'O-9': { status: 'shipped' } } })
      .set(
        'tasks.jsonl',
        { id: 'T-3' },
        { 'expected.orders': { 'O-8': { status: 'open', city: 'd' } } },
      );
    expect(named(await check(await openFiles(planter.files)))).toEqual(['task.unknown-ref T-2']);
  });

  it('looks up the ids in a reference that cannot be run, but not those that it makes', async () => {
    const call = (tool: string, id: string): JsonObject => ({ tool, args: { order_id: id } });
    const planter = new Planter(foreign((event) => event))
      .set('tasks.jsonl', { id: 'T-1' }, { reference: [call('ship', 'O-1'), call('ship', 'O-7')] })
      .set(
        'tasks.jsonl',
        { id: 'T-2' },
        { reference: [call('create_order', 'O-7'), call('ship', 'O-7')] },
      );
    expect(named(await check(await openFiles(planter.files)))).toEqual([
      'task.reference-error T-1',
    ]);
  });

  it('only warns of a file that its manifest leaves out', async () => {
    const manifest = JSON.stringify({ files: [{ path: 'orders.jsonl', rows: 3 }] });
    const report = await check(
      await openFiles({ ...foreign((event) => event), 'manifest.json': manifest }),
    );
    expect(named(report)).toEqual([
      'file.unlisted action_events.jsonl',
      'file.unlisted tasks.jsonl',
    ]);
    expect(report.ok).toBe(true);
  });
});
