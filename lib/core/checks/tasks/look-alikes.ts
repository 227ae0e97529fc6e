import { memoize } from '../../cache';
import { groupBy, omit } from '../../collections';
import { token } from '../../format/json';
import { taskLabel, WORDING, type Task } from '../../format/task';
import { keptOf, taskFacts } from '../../import/registry';
import type { Item } from '../../release/items';
import type { CheckContext } from '../context';
import { rawFinding, skip, type CheckResult } from '../results';
import { contradicts } from './contradiction';
import { taskSite } from './parts';

/** The fields that decide a verdict, and that no agent is shown. */
const GRADING = [
  'expected_state',
  'allowed_outcomes',
  'reference',
  'forbidden',
  'required',
  'communicate_info',
];
/** Each task is tried against this many earlier ones, which bounds the work for a generic instruction. */
const MAX_RIVALS = 20;

const instructionOf = memoize((task: Task): string =>
  task.instruction.toLowerCase().replace(/\s+/g, ' ').trim(),
);

/** All of a task but its id, tags, letter case and spacing. */
function wholeOf(task: Task): string {
  const own = keptOf(task);
  const fields = omit(task, ['task_id', 'tags', 'instruction', own?.name ?? '']);
  for (const name of WORDING)
    if (name in fields) fields[name] = token(fields[name]).toLowerCase().replace(/\s+/g, '');
  return token([fields, own?.format.terms(own.kept)]);
}

/** What an agent starts from. An unknown field counts, since the builder's own code may act on it. */
function givenOf(task: Task): string {
  const own = keptOf(task);
  const { startsElsewhere, history } = taskFacts(task);
  const fields = omit(task, [
    'task_id',
    'instruction',
    'split',
    ...WORDING,
    ...GRADING,
    own?.name ?? '',
  ]);
  return token([
    { ...fields, policies: task.policies.toSorted() },
    history,
    startsElsewhere && own?.kept,
  ]);
}

/** `task.duplicate` and `task.contradiction`, for those of the release's tasks that are in `only`. */
export async function checkLookAlikes(
  context: CheckContext,
  only: readonly Item<Task>[],
): Promise<CheckResult[]> {
  const wanted = new Set(only);
  const results: CheckResult[] = [];
  const { tasks } = context.release;
  for (const [text, alike] of await context.groupInTurns(tasks, ({ value }) =>
    instructionOf(value),
  )) {
    if (alike.length < 2 || text === '' || !alike.some((item) => wanted.has(item))) continue;
    const distinct: Item<Task>[] = [];
    for (const [first, ...copies] of groupBy(alike, ({ value }) => wholeOf(value)).values()) {
      if (!first) continue;
      distinct.push(first);
      // A copy under the same id has a finding of its own.
      for (const copy of copies.filter(({ value }) => value.task_id !== first.value.task_id))
        if (wanted.has(copy))
          results.push(naming('task.duplicate', copy, first, (other) => `It repeats ${other}.`));
    }
    for (const rivals of groupBy(distinct, ({ value }) => givenOf(value)).values())
      results.push(...(await contradictions(context, rivals, wanted)));
  }
  return results;
}

async function contradictions(
  context: CheckContext,
  rivals: readonly Item<Task>[],
  wanted: ReadonlySet<Item<Task>>,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const [index, later] of rivals.entries()) {
    for (const earlier of rivals.slice(0, Math.min(index, MAX_RIVALS))) {
      const sides = [
        [earlier, later],
        [later, earlier],
      ] as const;
      const reported = sides.filter(([item]) => wanted.has(item));
      if (reported.length === 0 || earlier.value.task_id === later.value.task_id) continue;
      await context.pause();
      const cause = await contradicts(context, earlier, later);
      if (cause === false) continue;
      for (const [item, other] of reported) {
        const unknown = `It gives the agent the same things as ${taskLabel(other.value.task_id)}, and their expected states could not be compared.`;
        results.push(
          cause === undefined
            ? skip(['task.contradiction'], unknown, item.value.task_id)
            : naming(
                'task.contradiction',
                item,
                other,
                (name) =>
                  `It gives the agent the same things as ${name}, and no run can pass both: ${cause}.`,
              ),
        );
      }
      if (cause) break;
    }
  }
  const untried = rivals.slice(MAX_RIVALS + 1).filter((item) => wanted.has(item));
  const reason = `It was tried against only the first ${MAX_RIVALS} tasks that give the agent the same things.`;
  return [
    ...results,
    ...untried.map(({ value }) => skip(['task.contradiction'], reason, value.task_id)),
  ];
}

function naming(
  code: 'task.duplicate' | 'task.contradiction',
  item: Item<Task>,
  other: Item<Task>,
  message: (name: string) => string,
): CheckResult {
  const name = taskLabel(other.value.task_id);
  const examples = [{ text: name, place: taskSite(other).place }];
  return rawFinding(code, taskSite(item), message(name), { examples });
}
