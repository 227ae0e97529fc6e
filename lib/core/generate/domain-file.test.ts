import { expect, test } from 'vitest';
import { sqlOf } from '../../../test/connection';
import expenses from '../../../test/expenses.yaml';
import { checkAll, generateFiles } from '../../../test/generate-fixture';
import { openFiles } from '../../../test/releases';
import { acceptance } from '../acceptance/acceptance';
import { parseSpec } from '../acceptance/read-spec';
import { once } from '../cache';
import { unique } from '../collections';
import type { Episode } from '../format/episode';
import type { Spec } from '../format/spec';
import { STARTER_TEXT } from './built-in/texts';
import { defaultSpec } from './domains';
import { Plan } from './plan/plan';
import { readDomain } from './read-domain';
import { dayOf, daysBetween } from './values';

function specOf(text: string, fields: Spec): Spec {
  return { ...defaultSpec(readDomain(text).value ?? {}), size: 1, ...fields };
}

const sample = once(async () => {
  const generated = await generateFiles(specOf(expenses, { tasks: 20, episodes: 50 }));
  const textOf = (path: string): string => new TextDecoder().decode(generated.files[path]);
  return { ...generated, textOf };
});

test('each faulty agent fails on a domain that has no code of its own', async () => {
  const lines = (await sample()).textOf('episodes.jsonl').trim().split('\n');
  const failed = lines.map((line) => JSON.parse(line) as Episode).filter(({ passed }) => !passed);
  expect(unique(failed.map(({ agent }) => agent)).sort()).toEqual([
    'scripted-gives-up',
    'scripted-ignores-policy',
    'scripted-new-key',
    'scripted-wrong-record',
  ]);
});

test("a release's own spec makes it again, and its manifest names the generator", async () => {
  const { textOf, releaseId } = await sample();
  expect((await generateFiles(parseSpec(textOf('spec.json')))).releaseId).toBe(releaseId);
  expect(JSON.parse(textOf('manifest.json'))).toMatchObject({ generator: { version: 2 } });
});

test('the policy asks for the notice that grading expects', async () => {
  expect((await sample()).textOf('policies/expenses.md')).toContain(
    'ends as `paid` or `rejected`, also call `send_notice`',
  );
});

test('a hidden name that is written into a note is no open finding', async () => {
  const { findings } = await checkAll(await openFiles((await sample()).files));
  expect(findings.filter(({ code }) => code !== 'policy.conflict')).toMatchObject([
    { code: 'table.leak', subject: 'claims.agreed', waived: expect.anything() as unknown },
  ]);
  expect(findings.filter(({ waived }) => !waived)).toEqual([]);
});

test('a spec whose domain has a mistake is not taken as met', async () => {
  const release = await openFiles((await sample()).files);
  const spec = { domain: { name: 'expenses', tabels: {} } };
  expect(await acceptance({ release, sql: sqlOf(release) }, { spec })).toMatchObject([
    { field: 'domain', status: 'unchecked' },
  ]);
});

test('twins lie a day apart at the limit, in one split', async () => {
  const families = { too_late: 0.5, routine: 0.5 };
  const splits = { train: 0.5, test: 0.5 };
  const plan = await Plan.of(specOf(STARTER_TEXT, { families, splits, complications: {} }));
  const tasks = Array.from({ length: plan.tasks }, (_, index) => plan.task(index));
  const ageOf = ({ task, scenario }: (typeof tasks)[number]): number => {
    const key = scenario.expected[0]?.key;
    const order = scenario.rows('orders').find(({ order_id: id }) => id === key);
    return Math.floor(
      (Date.parse(task.now ?? '') - Date.parse(order?.delivered_on as string)) / 86_400_000,
    );
  };
  const pairs = tasks.flatMap((late) => {
    const twin = late.slot.twin?.breaks && tasks[late.slot.twin.index];
    return twin ? [[ageOf(late), ageOf(twin), late.task.split === twin.task.split]] : [];
  });
  expect(pairs.length).toBeGreaterThan(2);
  expect(pairs).toEqual(pairs.map(() => [31, 30, true]));
});

test('a computed column agrees with its formula in every task', async () => {
  const text = STARTER_TEXT.replace(
    'total_cents: { money: [15, 400] }',
    `quantity: { range: [1, 4] }
      price_cents: { money: [15, 150] }
      total_cents: { value: quantity * price_cents }`,
  ).replace(
    'status: [delivered]',
    `status: { value: "addDays(delivered_on, 40) < today ? 'archived' : 'delivered'" }`,
  );
  const families = { over_limit: 0.4, too_late: 0.4 };
  const plan = await Plan.of(specOf(text, { tasks: 30, families, complications: {} }));
  for (let index = 0; index < plan.tasks; index += 1) {
    const { task, scenario } = plan.task(index);
    for (const order of scenario.rows('orders')) {
      const age = daysBetween(order.delivered_on as string, dayOf(task.now ?? ''));
      expect(order).toMatchObject({
        total_cents: Number(order.quantity) * Number(order.price_cents),
        status: age > 40 ? 'archived' : 'delivered',
      });
    }
  }
});

test('a fault that meets a question strikes a later episode', async () => {
  const spec = specOf(STARTER_TEXT, { seed: 3, tasks: 4, episodes: 4 });
  const { files } = await generateFiles({ ...spec, environment_faults: ['leaky_reset'] });
  const { findings } = await checkAll(await openFiles(files));
  expect(findings.map(({ code }) => code)).toContain('episode.reset-leak');
});

test('an agent stops at a wrong record that has no answer, and a count is asked for alone', async () => {
  const text = STARTER_TEXT.replace(
    /When was.*\n.*/,
    'When did {order.customer_id} get the {order.item}?\n    weight: 100\n    answer: "{[7].filter(one, order.total_cents > 10000)[0]}"',
  );
  const spec = specOf(text, {
    tasks: 12,
    episodes: 24,
    families: { routine: 1 },
    complications: {},
  });
  const { files } = await generateFiles(spec);
  const textOf = (path: string): string => new TextDecoder().decode(files[path]);
  expect(textOf('episodes.jsonl')).toMatch(/scripted-wrong-record.*"abandoned"/);
  expect(textOf('tasks.jsonl')).toContain('? Answer with the number alone.');
  expect((await checkAll(await openFiles(files))).findings).toEqual([]);
});
