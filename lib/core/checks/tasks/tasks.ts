import { batches } from '../../collections';
import { CHECK_CODES } from '../../format/catalogue';
import type { Task } from '../../format/task';
import type { Item } from '../../release/items';
import { BATCHES_AT_ONCE, overlapping } from '../../threads';
import type { CheckContext } from '../context';
import { EXPECTED_END_STATES } from '../end-states/checks';
import { breachesOf, taskBreach } from '../end-states/invariants';
import { withNumberedStates } from '../end-states/numbered-states';
import type { Example } from '../finding';
import { MAX_EXAMPLES, notApplicable, rawFinding, type CheckResult } from '../results';
import { typoResults } from '../typos';
import { findingId } from '../waivers';
import { DO_NOTHING } from './do-nothing';
import { EMPTY_INSTRUCTION } from './instruction';
import { INSTRUCTION_LEAKS } from './leaks';
import { checkLookAlikes } from './look-alikes';
import { taskSite } from './parts';
import { NEVER_FIRES, REFERENCE_ERRORS, UNSOLVABLE } from './reference';
import { CANNOT_APPLY } from './scheduled';
import { taskSubject, type TaskSubject } from './subject';
import { UNKNOWN_REFS } from './unknown-refs';

const TASKS_PER_BATCH = 500;
const CHECKS = [
  EMPTY_INSTRUCTION,
  UNKNOWN_REFS,
  DO_NOTHING,
  UNSOLVABLE,
  EXPECTED_END_STATES,
  REFERENCE_ERRORS,
  NEVER_FIRES,
  CANNOT_APPLY,
  INSTRUCTION_LEAKS,
];

export async function checkTasks(
  context: CheckContext,
  tasks = context.release.tasks,
): Promise<CheckResult[]> {
  const { release, keys } = context;
  if (release.tasks.length === 0) {
    const codes = CHECK_CODES.filter((code) => code.startsWith('task.'));
    return [notApplicable(codes, 'The release has no tasks.')];
  }

  const slotOf = ({ file, slot }: Item<Task>): string => `task ${slot} ${file}`;
  const cacheKeyOf = (item: Item<Task>): string => `${keys.task(item)}/${item.line ?? ''}`;
  const results = new Map<Item<Task>, readonly CheckResult[]>();
  for (const item of tasks) {
    const entry = context.cached(slotOf(item));
    if (entry && entry.key === cacheKeyOf(item)) results.set(item, entry.results);
  }

  const waiting = tasks.filter((item) => !results.has(item));
  const checked = overlapping(batches(waiting, TASKS_PER_BATCH), BATCHES_AT_ONCE, async (items) => {
    context.report('Checking tasks', results.size / tasks.length);
    const { failures } = context;
    const subjects: TaskSubject[] = [];
    for (const item of items) subjects.push(await taskSubject(release, item));
    const ofBatch = await context.runBatch(CHECKS, subjects);
    return { items, ofBatch, isWhole: context.failures === failures };
  });
  for await (const { items, ofBatch, isWhole } of checked) {
    const numbered = await withNumberedStates(context, ofBatch);
    items.forEach((item, index) => {
      const found = numbered[index] ?? [];
      results.set(item, found);
      if (isWhole && !context.options.isLastRun) {
        context.cache.set(slotOf(item), { key: cacheKeyOf(item), results: found });
      }
    });
  }
  const typos = await context.mapInTurns(tasks, (item) => typoResults(item.value, taskSite(item)));
  return [
    ...typos.flat(),
    ...(await context.guard(['task.breaks-invariant'], undefined, () =>
      breachesOf(context, tasks, (task) => results.get(task) ?? [], taskSite, taskBreach),
    )),
    ...repeatedIds(await context.groupInTurns(tasks, ({ value }) => value.task_id)),
    ...(await context.guard(['task.duplicate', 'task.contradiction'], undefined, () =>
      checkLookAlikes(context, tasks),
    )),
    ...withoutRepeats(tasks.flatMap((item) => results.get(item) ?? [])),
  ];
}

function repeatedIds(byId: ReadonlyMap<string, Item<Task>[]>): CheckResult[] {
  return [...byId.values()].flatMap((items) => {
    const [first, second] = items;
    if (!first || !second) return [];
    const examples = items.slice(0, MAX_EXAMPLES).map(({ file, line }): Example => {
      if (line === undefined) return { text: `A new task in ${file}` };
      return { text: `${file}, line ${line}`, place: { kind: 'line', file, line } };
    });
    // A link to the id would open the first, which is not the one to fix.
    const site = { ...taskSite(second), place: examples[1]?.place ?? taskSite(first).place };
    const message = `${items.length} tasks have this id. The first is at ${examples[0]?.text ?? ''}.`;
    return [rawFinding('task.duplicate-id', site, message, { count: items.length, examples })];
  });
}

/** Every task that shares an expected file reports the same faults in it. */
function withoutRepeats(results: readonly CheckResult[]): CheckResult[] {
  const seen = new Set<string>();
  return results.filter((result) => {
    if (result.kind !== 'finding' || result.code.startsWith('task.')) return true;
    const id = findingId(result);
    return !seen.has(id) && Boolean(seen.add(id));
  });
}
