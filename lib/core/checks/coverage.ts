import { compareText, getOrInsert, unique } from '../collections';
import type { ScriptRun } from '../engine/scripts';
import { toolsByName } from '../engine/task-context';
import type { EpisodeEvent } from '../format/episode';
import { allowedOutcomes, type Finish, type Task } from '../format/task';
import type { Release } from '../release/release';
import type { Coverage, TaskGroup } from './finding';
import { fact, type CheckResult } from './results';

/** A task for which it is known whether doing nothing passes. */
export const JUDGED_IDLE = fact('judged idle');

const reasonFact = (code: string): string => `reason ${code}`;
const guardFact = (tool: string, place: string): string => `guard ${place} ${tool}`;
/** A log gives only the reason code, which several guards may share. */
const refusalFact = (tool: string, code: string): string => JSON.stringify([tool, code]);

/** The reason codes that a reference or an episode gives or gets. */
export function reasonResults(
  events: readonly EpisodeEvent[],
  outcome: Finish | null | undefined,
): CheckResult[] {
  const facts = outcome?.reason_code ? [reasonFact(outcome.reason_code)] : [];
  for (const { outcome, reason_code: code, tool } of events) {
    if (outcome === 'rejected' && code) facts.push(reasonFact(code), refusalFact(tool ?? '', code));
  }
  return unique(facts).map(fact);
}

/** The very guards that refused a call when the engine ran it. */
export function guardResults({ events, rejections }: ScriptRun): CheckResult[] {
  const facts = rejections.map(({ seq, place }) => guardFact(events[seq - 1]?.tool ?? '', place));
  return unique(facts).map(fact);
}

/** What the tasks alone show, with the reason codes that their outcomes list. */
type TaskCoverage = Omit<Coverage, 'guards' | 'reasonCodes' | 'doNothing'> & { listed: string[] };

export function taskCoverageOf(release: Release): TaskCoverage {
  const tasks = release.tasks.map(({ value }) => value);
  return {
    tasks: tasks.length,
    byTag: groups(tasks, ({ tags }) => tags),
    byOutcome: groups(tasks, (task) => allowedOutcomes(task).map(({ outcome }) => outcome)),
    byPolicy: groups(
      tasks,
      ({ policies }) => policies,
      release.policies.map(({ id }) => id),
    ),
    byTool: groups(tasks, ({ reference }) => reference?.calls.map(({ tool }) => tool) ?? [], [
      ...toolsByName(release).keys(),
    ]),
    listed: unique(
      tasks.flatMap(allowedOutcomes).flatMap(({ reason_codes: codes }) => codes ?? []),
    ),
  };
}

export function coverageOf(
  release: Release,
  { listed, ...ofTasks }: TaskCoverage,
  results: readonly CheckResult[],
  facts: ReadonlySet<string>,
): Coverage {
  const tools = [...toolsByName(release).values()];
  const guards = tools.flatMap(({ name: tool, guards: all = [] }) =>
    all.map(({ require, reason_code: reasonCode }, index) => {
      const isOwnCode = all.filter((guard) => guard.reason_code === reasonCode).length === 1;
      const isTripped =
        facts.has(guardFact(tool, `guards[${index}].require`)) ||
        (isOwnCode && facts.has(refusalFact(tool, reasonCode)));
      return { isTripped, guard: { tool, index, require, reasonCode } };
    }),
  );
  const reasonCodes = unique([...guards.map(({ guard }) => guard.reasonCode), ...listed]).sort(
    compareText,
  );

  return {
    ...ofTasks,
    guards: {
      total: guards.length,
      untripped: guards.filter(({ isTripped }) => !isTripped).map(({ guard }) => guard),
    },
    reasonCodes: {
      total: reasonCodes.length,
      unused: reasonCodes.filter((code) => !facts.has(reasonFact(code))),
    },
    doNothing: {
      judged: results.filter((result) => result === JUDGED_IDLE).length,
      passes: results.flatMap((result) =>
        result.kind === 'finding' && result.code === 'task.do-nothing' ? [result.subject] : [],
      ),
    },
  };
}

function groups(
  tasks: readonly Task[],
  namesOf: (task: Task) => string[],
  always: readonly string[] = [],
): TaskGroup[] {
  const byName = new Map(always.map((name): [string, string[]] => [name, []]));
  for (const task of tasks) {
    for (const name of unique(namesOf(task))) {
      const ids = getOrInsert(byName, name, () => []);
      ids.push(task.task_id);
    }
  }
  return [...byName]
    .map(([name, ids]) => ({ name, tasks: ids }))
    .sort((a, b) => b.tasks.length - a.tasks.length || compareText(a.name, b.name));
}
