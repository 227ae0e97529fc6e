import { jsonEqual, type Json } from '../format/json';
import { allowedOutcomes, type Task } from '../format/task';
import { likelyWord } from '../near-miss';
import type { Release } from '../release/release';
import { idleRule } from './idle-rules';
import { FINISH_TOOL } from '../engine/contract/contract';
import { toolsByName } from '../engine/setting';
import { slipsOfTask, slipsOfTools } from '../engine/slipped';

/** Says, as a clause without a full stop, what is wrong with a task. */
type Test = (release: Release, task: Task) => string | undefined;

const TESTS: readonly Test[] = [
  sharedId,
  slipsOfTask,
  slipsOfItsTools,
  misspeltTable,
  idleForbiddenRule,
  blankFact,
];

/** Why no episode can be graded against this task, as a sentence. Nothing where they can. */
export function whyUntrusted(release: Release, task: Task): string | undefined {
  for (const test of TESTS) {
    const fault = test(release, task);
    if (fault !== undefined) return `The task cannot be trusted: ${fault}.`;
  }
  return undefined;
}

const repeatedIds = new WeakMap<Release, Set<Task>>();

/** An episode names its task by id, so nothing says which of two different ones it ran. */
function sharedId(release: Release, task: Task): string | undefined {
  let shared = repeatedIds.get(release);
  if (!shared) {
    const differing = release.tasks.flatMap(({ value }) => {
      const first = release.task(value.task_id)?.value ?? value;
      return first === value || jsonEqual(first as Json, value as Json) ? [] : [first];
    });
    shared = new Set(differing);
    repeatedIds.set(release, shared);
  }
  return shared.has(task) ? `a different task has the same id, "${task.task_id}"` : undefined;
}

function slipsOfItsTools(release: Release, { reference }: Task): string | undefined {
  return slipsOfTools(release, reference?.calls ?? []);
}

/** Every episode would fail for the row that it did not change. */
function misspeltTable({ tables: { names } }: Release, task: Task): string | undefined {
  for (const { expected_state: state } of [task, ...allowedOutcomes(task)]) {
    for (const { table } of typeof state === 'object' ? state.changes : []) {
      const meant = likelyWord(table, names);
      if (meant !== undefined)
        return `the table "${table}" is unknown, and is probably meant as "${meant}"`;
    }
  }
  return undefined;
}

function blankFact(_release: Release, { communicate_info: facts = [] }: Task): string | undefined {
  const index = facts.findIndex((fact) => fact.trim() === '');
  return index < 0 ? undefined : `communicate_info[${index}] is empty, so anything would state it`;
}

/** A rule that no call can match lets through the very call that its author meant. */
function idleForbiddenRule(release: Release, { forbidden = [] }: Task): string | undefined {
  const knowsAllTools =
    release.tools.length > 0 && !release.tools.some(({ value }) => value.observed);
  for (const [index, rule] of forbidden.entries()) {
    const { tool } = rule;
    const where = `forbidden[${index}]`;
    const fault = idleRule(release, rule);
    if (fault !== undefined) return `${where} ${fault}`;
    if (
      tool !== undefined &&
      tool !== FINISH_TOOL &&
      knowsAllTools &&
      !toolsByName(release).has(tool)
    ) {
      return `${where} names the tool "${tool}", which the release lacks`;
    }
  }
  return undefined;
}
