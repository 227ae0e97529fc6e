import { compareNaturally, groupBy, unique } from '../collections';
import type { RunInspection } from '../environment/run-inspection';
import type { Spec } from '../format/spec';
import type { Task } from '../format/task';
import { scoreBaselines } from '../quality/baselines';
import { runsOfAgent } from '../quality/pass-rate';
import { BASELINE_AGENTS } from '../quality/scorecard';
import type { Item } from '../release/items';
import { counted, formatCount, formatShare } from '../words';
import { onRunner } from './on-runner';
import {
  requirement,
  statusWithin,
  taskGroup,
  unchecked,
  withTasks,
  type Measure,
  type Requirement,
} from './requirement';
import { shareText } from './tasks';

const AGENTS_NAMED = 5;

type Range = NonNullable<Spec['pass_rate']>;

/** How often agents pass: Waybill's baselines, and one whose runs are recorded. */
export async function difficultyRequirements(
  inspection: RunInspection,
  { max_baseline: most, pass_rate: range }: Spec,
  items: readonly Item<Task>[],
): Promise<Requirement[]> {
  const requirements: Requirement[] = [];
  if (most !== undefined) {
    const measure = await measureBaselines(inspection, items, most);
    requirements.push(requirement(['max_baseline'], `at most ${formatShare(most)}`, measure));
  }
  if (range) {
    const measure = await measurePassRate(inspection, items, range);
    requirements.push(requirement(['pass_rate'], rangeText(range), measure));
  }
  return requirements;
}

async function measureBaselines(
  inspection: RunInspection,
  items: readonly Item<Task>[],
  max: number,
): Promise<Measure> {
  const total = items.length;
  if (total === 0) return unchecked('there are no tasks');
  const scores = await onRunner(inspection, ['baselines', total], (context) =>
    scoreBaselines(context, items),
  );
  const ranked = scores.toSorted((left, right) => right.passes.length - left.passes.length);
  const [best] = ranked;
  const passed = best?.passes.length ?? 0;
  // An agent might pass every task on which it could not be run.
  const atMost = Math.max(...scores.map(({ passes, judged }) => passes.length + total - judged));
  const status = statusWithin([passed / total, atMost / total], { max });
  const unjudged = total - Math.min(...scores.map(({ judged }) => judged));
  const who =
    best && passed > 0 ? `, by an agent that ${BASELINE_AGENTS[best.agent].toLowerCase()}` : '';
  const figure = shareText(passed, total) + who;
  const lack = `not every baseline could be run and graded on ${counted(unjudged, 'task')}`;
  const delivered = unjudged === 0 ? figure : passed === 0 ? lack : `at least ${figure}; ${lack}`;
  const groups = ranked.map(({ agent, passes }) => ({
    name: `Passed by an agent that ${BASELINE_AGENTS[agent].toLowerCase()}`,
    tasks: passes,
  }));
  return withTasks({ status, delivered }, ...groups);
}

function rangeText({ agent, min, max }: Range): string {
  const [low, high] = [min ?? 0, max ?? 1].map(formatShare);
  if (min === undefined) return `at most ${high} for ${agent}`;
  return max === undefined ? `at least ${low} for ${agent}` : `${low} to ${high} for ${agent}`;
}

async function measurePassRate(
  { release, sql }: RunInspection,
  items: readonly Item<Task>[],
  range: Range,
): Promise<Measure> {
  const delivered = new Set(items.map(({ value }) => value));
  const all = await onRunner({ release, sql }, ['runs of', range.agent], (context) =>
    runsOfAgent(context, range.agent),
  );
  const runs = all.filter(({ task }) => delivered.has(task));
  if (runs.length === 0) {
    const agents = unique((await release.episodes()).inOrder.flatMap(({ agent }) => agent ?? []));
    const others = agents.filter((name) => name !== range.agent).sort(compareNaturally);
    const named = others.slice(0, AGENTS_NAMED).join(', ') + (others[AGENTS_NAMED] ? ', …' : '');
    return unchecked(
      `no run of these tasks by ${range.agent} is recorded${named && `, only by ${named}`}`,
    );
  }
  const [passed = [], failed = [], ungraded = []] = [false, true, null].map((verdict) =>
    runs.filter((run) => run.failed === verdict).map(({ task }) => task),
  );
  // Each task weighs the same, or running the right ones more often would set the rate.
  const byTask = groupBy(runs, ({ task }) => task);
  const sharesOf = (verdict: boolean): number =>
    [...byTask.values()].reduce(
      (sum, own) => sum + own.filter((run) => run.failed === verdict).length / own.length,
      0,
    );
  const [passing, failing] = [sharesOf(false), sharesOf(true)];
  // Rounded, so that a sum of thirds does not miss a bound that it meets.
  const rate = (share: number): number => Number((share / items.length).toFixed(12));
  const bounds = [rate(passing), rate(items.length - failing)] as const;
  const judged = passed.length + failed.length;
  const [weighed, pooled] = [passing / (passing + failing), passed.length / judged].map(
    formatShare,
  );
  const taken = runs.filter(({ isByRecord }) => isByRecord).length;
  const parts = [
    judged > 0 &&
      `${weighed}${weighed === pooled ? '' : ' by task'} (${formatCount(passed.length)} of ${counted(judged, 'run')})`,
    taken > 0 && `${formatCount(taken)} by a recorded verdict that Waybill could not check`,
    ungraded.length > 0 && `${counted(ungraded.length, 'run')} with no verdict`,
    `on ${formatCount(byTask.size)} of ${counted(items.length, 'task')}`,
  ];
  return withTasks(
    { status: statusWithin(bounds, range), delivered: parts.filter(Boolean).join(', ') },
    taskGroup('With a run that passes', unique(passed)),
    taskGroup('With a run that fails', unique(failed)),
    taskGroup('With a run that has no verdict', unique(ungraded)),
    taskGroup(
      'With no run',
      [...delivered].filter((task) => !byTask.has(task)),
    ),
  );
}
