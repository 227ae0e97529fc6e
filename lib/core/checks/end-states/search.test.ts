import { expect, test, vi } from 'vitest';
import { check } from '../../../../test/check-fixture';
import { openFiles } from '../../../../test/releases';
import { jsonLinesText, type JsonObject } from '../../format/json';
import { Overlay } from '../../tables/overlay';

const STATES = 200;
const times = <T>(make: (at: number) => T): T[] =>
  Array.from({ length: STATES }, (_, at) => make(at));
const KINDS = { accounts: 'table', charges: 'table', tasks: 'tasks' };

function charging(account: number, amount: number, more: JsonObject = {}): JsonObject {
  const set = { account_id: `A-${account}`, amount, day: -1 };
  const changes = [{ table: 'charges', op: 'insert', key: 'C-N000001', set }];
  return { expected_state: { changes }, ...more };
}

/** Each breach, as its task and its example. */
async function breachesOf(
  sql: string,
  tasks: JsonObject[],
  stored: JsonObject[] = [],
): Promise<string[]> {
  const release = await openFiles({
    'manifest.json': JSON.stringify({
      format: 'waybill/1',
      files: Object.entries(KINDS).map(([table, kind]) => ({
        path: `${table}.jsonl`,
        kind,
        ...(kind === 'table' && { table }),
      })),
      tables: {
        accounts: { key: 'account_id' },
        charges: { key: 'charge_id', links: { account_id: 'accounts' } },
      },
      invariants: [{ id: 'limit', sql }],
    }),
    'accounts.jsonl': jsonLinesText(times((at) => ({ account_id: `A-${at}` }))),
    'charges.jsonl': jsonLinesText(
      times((at): JsonObject => ({
        charge_id: `C-${at}`,
        account_id: `A-${at}`,
        amount: 0,
        day: at,
      })).concat(stored),
    ),
    'tasks.jsonl': jsonLinesText(
      tasks.map((task, at) => ({ task_id: `T${at}`, instruction: `Job ${at}`, ...task })),
    ),
  });
  const { findings, unchecked } = await check(release);
  const isOurs = ({ code }: { code: string }): boolean => code === 'task.breaks-invariant';
  const open = unchecked.filter(isOurs).map(({ subject }) => `${subject} unchecked`);
  return findings
    .filter(isOurs)
    .map(({ subject, message }) => `${subject} ${/as in (.*)\./.exec(message)?.[1]}`)
    .concat(open);
}

const OVER_LIMIT = 'SELECT account_id FROM charges GROUP BY account_id HAVING sum(amount) > 100000';

test('many states at fault take few trials, and each is shown with the ids that it wrote', async () => {
  const trials = vi.spyOn(Overlay, 'start');
  const found = await breachesOf(
    'SELECT charge_id, amount FROM charges WHERE amount < 0',
    times((at) => charging(at, at % 2 === 1 ? -at : at)),
  );
  const { length } = trials.mock.calls;
  trials.mockRestore();
  expect(found).toEqual(
    times((at) => `T${at} charge_id = C-N000001, amount = -${at}`).filter((_, at) => at % 2 === 1),
  );
  expect(length).toSatisfy((count: number) => count > 10 && count < 35);
});

test('a state that passes a limit only with the help of others is not blamed', async () => {
  const tasks = times((at) =>
    at < 10 ? charging(at, 200_000) : charging(99, at === 50 ? 100_000 : at),
  );
  expect(await breachesOf(OVER_LIMIT, tasks)).toEqual(
    times((at) => `T${at} account_id = A-${at}`).slice(0, 10),
  );
});

test('a fault that a task starts with is not traced to it', async () => {
  const seeded = (at: number): JsonObject => ({
    seed_changes: [
      { table: 'charges', key: `C-${at}`, set: { amount: at % 4 === 0 ? 200_000 : 1 } },
    ],
  });
  const tasks = times((at) => charging(at, at < 2 ? 200_000 : 1, seeded(at))).slice(0, 40);
  expect(await breachesOf(OVER_LIMIT, tasks)).toEqual(['T1 account_id = A-1']);
});

function changing(at: number, set: JsonObject): JsonObject {
  return { expected_state: { changes: [{ table: 'charges', key: `C-${at}`, set }] } };
}

test('a state that frees a value does not hide one that takes it', async () => {
  const tasks = times((at) => changing(at, { day: at + 1 }));
  const found = await breachesOf('SELECT day FROM charges GROUP BY day HAVING count(*) > 1', tasks);
  expect(found).toEqual(times((at) => `T${at} day = ${at + 1}`).slice(0, -1));
});

test.each([0, 1, 150])(
  'a refund does not hide the charge of task %i to the same account',
  async (guilty) => {
    const tasks = times((at) => charging(0, at === guilty ? 100_001 : at === 7 ? -90_000 : at));
    expect(await breachesOf(OVER_LIMIT, tasks)).toEqual([`T${guilty} account_id = A-0`]);
  },
);

test('the ids that states have while they are together are no fault of theirs', async () => {
  const tasks = times((at) => charging(at, at)).slice(0, 40);
  expect(await breachesOf('SELECT amount FROM charges WHERE length(charge_id) > 9', tasks)).toEqual(
    [],
  );
});

test('an invariant sees a new id at the length that it was written in', async () => {
  const tasks = times((at) => charging(at, at));
  const short = 'SELECT amount FROM charges WHERE length(charge_id) = 9 AND amount IN (3, 150)';
  expect(await breachesOf(short, tasks)).toEqual(['T3 amount = 3', 'T150 amount = 150']);
  // The states that are confirmed alone are all truly at fault.
  const long = 'SELECT amount FROM charges WHERE length(charge_id) > 9 OR amount IN (1, 68, 135)';
  const sound = times((at) => charging(at, at + 1));
  expect(await breachesOf(long, sound)).toEqual(
    [1, 68, 135].map((amount) => `T${amount - 1} amount = ${amount}`),
  );
});

test.each([
  ["charge_id LIKE '%N000001'", true],
  ["charge_id = 'C-N000001'", true],
  ["charge_id < 'C-N000002'", true],
  ["'for ' || charge_id = 'for C-N000001'", true],
  ["charge_id LIKE '%N000001' AND account_id IN (SELECT account_id FROM accounts)", false],
])('an invariant with %s sees the ids that were written', async (condition, isQuick) => {
  const tasks = times((at) => charging(at, at)).slice(0, 60);
  const trials = vi.spyOn(Overlay, 'start');
  const sql = `SELECT amount FROM charges WHERE ${condition} AND amount = 47`;
  const found = await breachesOf(sql, tasks);
  const { length } = trials.mock.calls;
  trials.mockRestore();
  expect(found).toEqual(['T47 amount = 47']);
  expect(length < 35).toBe(isQuick);
});

test('new ids collide neither with each other nor with stored ones, in any column', async () => {
  const stored = [1, 2].map((at) => ({
    charge_id: `C-N00000${at + 1}`,
    note: `R-N00000${at + 1}`,
  }));
  const tasks = times((at) => {
    const set = { note: at === 77 ? 'R-N000002' : 'R-N000001' };
    return {
      expected_state: { changes: [{ table: 'charges', op: 'insert', key: 'C-N000001', set }] },
    };
  }).map((task, at) => ({
    ...task,
    seed_changes: [{ table: 'charges', key: `C-${at}`, set: { note: `${at}` } }],
  }));
  const trials = vi.spyOn(Overlay, 'start');
  const repeated =
    'SELECT note FROM charges WHERE note IS NOT NULL GROUP BY note HAVING count(*) > 1';
  const found = await breachesOf(repeated, tasks, stored);
  const { length } = trials.mock.calls;
  trials.mockRestore();
  expect(found).toEqual(['T77 note = R-N000002']);
  expect(length).toBeLessThan(35);
});

test('a new row without a key leaves the other keys as they are, and its own spelling open', async () => {
  const set = { account_id: 'A-1', amount: 1, day: 1 };
  const tasks = [{ expected_state: { changes: [{ table: 'charges', op: 'insert', set }] } }];
  const lost = "SELECT 1 WHERE NOT EXISTS (FROM charges WHERE charge_id = 'C-0')";
  expect(await breachesOf(lost, tasks)).toEqual([]);
  const misspelt = "SELECT charge_id FROM charges c WHERE c.charge_id NOT LIKE 'C-%'";
  expect(await breachesOf(misspelt, tasks)).toEqual(['T0 unchecked']);
});
