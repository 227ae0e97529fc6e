import { expect, test, vi } from 'vitest';
import { check } from '../../../../test/check-fixture';
import { openFiles } from '../../../../test/releases';
import { jsonLinesText, type JsonObject } from '../../format/json';
import { Warehouse } from '../../tables/warehouse';

const STATES = 200;
const times = <T>(make: (at: number) => T): T[] =>
  Array.from({ length: STATES }, (_, at) => make(at));
const KINDS = { accounts: 'table', charges: 'table', tasks: 'tasks' };

function charging(account: number, amount: number, more: JsonObject = {}): JsonObject {
  const set = { account_id: `A-${account}`, amount };
  const changes = [{ table: 'charges', op: 'insert', key: 'C-N000001', set }];
  return { expected_state: { changes }, ...more };
}

/** Each breach, as its task and its example. */
async function breachesOf(sql: string, tasks: JsonObject[]): Promise<string[]> {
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
      times((at) => ({ charge_id: `C-${at}`, account_id: `A-${at}`, amount: 0 })),
    ),
    'tasks.jsonl': jsonLinesText(
      tasks.map((task, at) => ({ task_id: `T${at}`, instruction: `Job ${at}`, ...task })),
    ),
  });
  const { findings, unchecked } = await check(release);
  const isOurs = ({ code }: { code: string }): boolean => code === 'task.breaks-invariant';
  expect(unchecked.filter(isOurs)).toEqual([]);
  return findings
    .filter(isOurs)
    .map(({ subject, message }) => `${subject} ${/as in (.*)\./.exec(message)?.[1]}`);
}

const OVER_LIMIT = 'SELECT account_id FROM charges GROUP BY account_id HAVING sum(amount) > 100000';

test('many states at fault take few trials, and each is shown with the ids that it wrote', async () => {
  const trials = vi.spyOn(Warehouse.prototype, 'drop');
  const found = await breachesOf(
    'SELECT charge_id, amount FROM charges WHERE amount < 0',
    times((at) => charging(at, at % 2 === 1 ? -at : at)),
  );
  const { length } = trials.mock.calls;
  trials.mockRestore();
  expect(found).toEqual(
    times((at) => `T${at} charge_id = C-N000001, amount = -${at}`).filter((_, at) => at % 2 === 1),
  );
  expect(length).toSatisfy((count: number) => count > 10 && count < 30);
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
