import { describe, expect, test } from 'vitest';
import { generateFiles } from '../../../../test/generate-fixture';
import { sqlOf } from '../../../../test/connection';
import { openFiles } from '../../../../test/releases';
import { runAudit } from '../../audit/audit';
import { unique } from '../../collections';
import { runScripts } from '../../engine/scripts';
import { visitScalars, type Json } from '../../format/json';
import { DIFFICULTIES, type Spec } from '../../format/spec';
import type { Release } from '../../release/release';
import { conditionsOf } from '../compile/rules';
import { isHidden } from '../compile/tables';
import { defaultSpec } from '../domains';
import { Plan } from '../plan/plan';
import { readDomain } from '../read-domain';
import { BUILT_IN_TEXTS } from './texts';

/** The manual's figures are for `WAYBILL_TASKS=1000`, which the suite has no time for. */
const TASKS = Number(process.env.WAYBILL_TASKS ?? 80);

async function releaseOf(name: string, fields: Spec): Promise<Release> {
  const { files } = await generateFiles({ ...defaultSpec(name), size: 0, episodes: 0, ...fields });
  return openFiles(files);
}

/** The values of a column that the references of a split come upon. */
async function seenIn(release: Release, split: string, column: string): Promise<Json[]> {
  const scripts = release.tasks
    .map(({ value: task }) => ({
      task,
      episodeId: task.task_id,
      lines: task.reference?.calls ?? [],
    }))
    .filter(({ task }) => task.split === split);
  const seen: Json[] = [];
  for (const { events } of await runScripts(release, scripts)) {
    visitScalars(
      events.map(({ result = null }) => result),
      (value, member) => {
        if (member === column) seen.push(value);
      },
    );
  }
  return unique(seen);
}

/** Before you change one, raise the version of `GENERATOR`, unless that one is not yet released. */
const SMALL_IDS: Record<string, string> = {
  handover: 'r-e70382fa3ffc05b1',
  booking: 'r-17b23b699ccf2222',
  freight: 'r-ff5fef1342830876',
};

describe.each(Object.entries(BUILT_IN_TEXTS))('%s', (name, text) => {
  test('a spec gives the bytes that this version of the generator always has', async () => {
    const spec = { ...defaultSpec(name), size: 0, tasks: 6, episodes: 3 };
    expect((await generateFiles(spec)).releaseId).toBe(SMALL_IDS[name]);
  });

  const compiled = (): NonNullable<ReturnType<typeof readDomain>['domain']> =>
    readDomain(text).domain ?? expect.unreachable();

  test('has a question, a batch, a record to find, and a fact that only a text gives', () => {
    const { jobs } = compiled();
    expect(jobs.length).toBeGreaterThanOrEqual(4);
    expect(jobs.some(({ outcome }) => outcome === 'answered')).toBe(true);
    expect(jobs.some(({ batch }) => batch)).toBe(true);
    expect(jobs.some(({ wordings }) => wordings.some(({ search }) => search?.clues.length))).toBe(
      true,
    );
    const decidedOn = jobs.flatMap(({ subject, rules }) =>
      subject
        .formulasBehind(rules.flatMap(conditionsOf))
        .flatMap((formula) => subject.vocabulary.columnsIn(formula)),
    );
    expect(decidedOn.some(({ table, column }) => isHidden(table, column))).toBe(true);
  });

  test(
    'its tasks are varied, pass the audit, defeat the baselines and keep splits apart',
    async () => {
      const release = await releaseOf(name, { tasks: TASKS, splits: { train: 0.8, test: 0.2 } });
      const { findings, scorecard } = await runAudit(release, { sql: sqlOf(release) });
      expect(findings.filter(({ waived }) => !waived)).toEqual([]);

      const { distinct, commonest } = scorecard.call_sequences;
      expect(distinct).toBeGreaterThanOrEqual(Math.min(150, TASKS / 2));
      expect(commonest.slice(0, 5).flatMap(({ tasks }) => tasks).length).toBeLessThan(TASKS / 4);
      expect(scorecard.baselines).toHaveLength(3);
      for (const { agent, judged, passes } of scorecard.baselines) {
        expect(passes.length / judged, agent).toBeLessThanOrEqual(0.2);
      }

      const { schema } = compiled();
      const key = String(schema.named(schema.maker.customerTable).key);
      const [train, held] = [
        await seenIn(release, 'train', key),
        await seenIn(release, 'test', key),
      ];
      expect(held).not.toEqual([]);
      expect(held.filter((customer) => train.includes(customer))).toEqual([]);
    },
    TASKS * 1_500,
  );

  test('each step of difficulty brings more rules, and hard tasks take more calls', async () => {
    const domain = compiled();
    const all = unique(domain.jobs.flatMap(({ rules }) => rules));
    const rules = DIFFICULTIES.map(
      (difficulty) => all.filter(domain.inForceFor({ difficulty })).length,
    );
    expect(rules).toEqual(unique(rules).sort((left, right) => left - right));

    const calls: number[] = [];
    for (const difficulty of ['easy', 'hard'] as const) {
      const { tasks } = await releaseOf(name, { tasks: 20, difficulty });
      calls.push(tasks.flatMap(({ value }) => value.reference?.calls ?? []).length);
    }
    expect(calls[1]).toBeGreaterThan(calls[0] ?? Infinity);
  });
});

test('twins are found where two policies give different limits', async () => {
  const plan = await Plan.of(
    { ...defaultSpec('freight'), tasks: 300, difficulty: 'easy' },
    { sample: 1 },
  );
  const { slot, scenario } = plan.task(146);
  expect(slot).toMatchObject({ complications: ['conflicting_policies'], twin: { index: 260 } });
  expect(scenario.finish).toEqual({ outcome: 'paid' });
  expect(plan.task(260).scenario.finish.reason_code).toBe('OVER_AUTHORITY');
});

test('tasks and office dates fall on weekdays, unless there are none to choose', async () => {
  const isWeekend = (day: unknown): boolean => new Date(String(day)).getUTCDay() % 6 === 0;
  const plan = await Plan.of({ ...defaultSpec('freight'), tasks: 20 }, { sample: 1 });
  const planned = Array.from({ length: plan.tasks }, (_, index) => plan.task(index));
  expect(planned.map(({ task }) => task.now).filter(isWeekend)).toEqual([]);
  const shipments = planned.flatMap(({ scenario }) => scenario.rows('shipments'));
  const delivered = shipments.flatMap(({ delivered_on: day }) => day ?? []);
  expect(delivered.filter(isWeekend).length).toBeLessThan(delivered.length / 20);

  const dates = { from: '2026-03-07', to: '2026-03-08' };
  const weekend = await Plan.of({ ...defaultSpec('freight'), dates }, { sample: 1 });
  expect(weekend.task(0).task.now).toSatisfy(isWeekend);
});
