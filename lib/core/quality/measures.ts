import { groupBy } from '../collections';
import { token } from '../format/json';
import type { Task } from '../format/task';
import { isWrite } from '../grading/by-calls';
import type { Release } from '../release/release';
import type { ReferenceLengths, TaskMeasures, Variety } from './scorecard';
import { wordings, wordsOnly } from './wording';

const GROUPS_KEPT = 5;

export function measureTasks(release: Release, tasks: readonly Task[]): TaskMeasures {
  const solved = tasks.flatMap((task) => withoutIdleReads(release, task));
  return {
    tasks: tasks.length,
    instructions: varietyOf(tasks, wordings(tasks), wordsOnly),
    call_sequences: varietyOf(solved, callSequenceOf, (text) => text),
    reference_lengths: lengthsOf(solved),
  };
}

/** Nothing for a task without a reference. A read can show something new only after a write or a scheduled event. */
function withoutIdleReads(release: Release, task: Task): Task[] {
  if (!task.reference) return [];
  const times = new Map<string, number>();
  const calls = task.reference.calls.filter(({ tool, args }) => {
    if (isWrite(release, tool)) {
      times.clear();
      return true;
    }
    const call = token([tool, args]);
    const before = times.get(call) ?? 0;
    times.set(call, before + 1);
    return before <= task.events.length;
  });
  return [{ ...task, reference: { ...task.reference, calls } }];
}

function callSequenceOf({ reference }: Task): string {
  return (reference?.calls ?? []).map(({ tool }) => tool).join(' → ') || 'No call';
}

function varietyOf(
  tasks: readonly Task[],
  textOf: (task: Task) => string,
  keyOf: (text: string) => string,
): Variety {
  const texts = tasks.map((task) => ({ id: task.task_id, text: textOf(task) }));
  const groups = [...groupBy(texts, ({ text }) => keyOf(text)).values()];
  const commonest = groups
    .sort((left, right) => right.length - left.length)
    .slice(0, GROUPS_KEPT)
    .map((group) => ({ text: group[0]?.text ?? '', tasks: group.map(({ id }) => id) }));
  return { tasks: tasks.length, distinct: groups.length, commonest };
}

function lengthsOf(tasks: readonly Task[]): ReferenceLengths {
  const lengthOf = ({ reference }: Task): number => reference?.calls.length ?? 0;
  const sorted = tasks.toSorted((left, right) => lengthOf(left) - lengthOf(right));
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return {
    median: low && high ? (lengthOf(low) + lengthOf(high)) / 2 : null,
    counts: [...groupBy(sorted, lengthOf)].map(([calls, group]) => ({
      calls,
      tasks: group.map(({ task_id }) => task_id),
    })),
  };
}
