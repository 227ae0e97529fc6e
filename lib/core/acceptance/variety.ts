import type { TaskGroup } from '../checks/finding';
import type { Spec } from '../format/spec';
import type { Task } from '../format/task';
import { measureTasks } from '../quality/measures';
import type { ReferenceLengths, Variety } from '../quality/scorecard';
import type { Release } from '../release/release';
import { counted, formatCount } from '../words';
import {
  requirement,
  statusWithin,
  taskGroup,
  unchecked,
  withTasks,
  type Measure,
  type Requirement,
} from './requirement';

const NO_REFERENCE = unchecked('no task has a reference');

export function varietyRequirements(
  release: Release,
  spec: Spec,
  tasks: readonly Task[],
): Requirement[] {
  const {
    distinct_instructions: wordings,
    distinct_call_sequences: sequences,
    min_reference_calls: calls,
  } = spec;
  if ((wordings ?? sequences ?? calls) === undefined) return [];
  const measures = measureTasks(release, tasks);
  const unsolved = tasks.filter(({ reference }) => !reference);
  const lacking = taskGroup('With no reference', unsolved);
  const hasNone = tasks.length > 0 && unsolved.length === tasks.length;

  const requirements: Requirement[] = [];
  if (wordings !== undefined) {
    const measure = measureVariety(measures.instructions, wordings, { ...lacking, tasks: [] });
    const asked = `at least ${counted(wordings, 'wording')}`;
    requirements.push(requirement(['distinct_instructions'], asked, measure));
  }
  if (sequences !== undefined) {
    const measure = measureVariety(measures.call_sequences, sequences, lacking);
    const asked = `at least ${counted(sequences, 'sequence')}`;
    requirements.push(
      requirement(['distinct_call_sequences'], asked, hasNone ? NO_REFERENCE : measure),
    );
  }
  if (calls !== undefined) {
    const measure = measureLengths(measures.reference_lengths, calls, lacking);
    const asked = `a median of at least ${counted(calls, 'call')}`;
    requirements.push(requirement(['min_reference_calls'], asked, measure));
  }
  return requirements;
}

function lackText({ tasks: { length } }: TaskGroup): string {
  return length > 0 ? `; ${counted(length, 'task has', 'tasks have')} no reference` : '';
}

function measureVariety(
  { tasks, distinct, commonest }: Variety,
  min: number,
  lacking: TaskGroup,
): Measure {
  const status = statusWithin([distinct, distinct + lacking.tasks.length], { min });
  const delivered = `${formatCount(distinct)} among ${counted(tasks, 'task')}${lackText(lacking)}`;
  const groups = commonest.map(({ text, tasks: ids }) => ({ name: text, tasks: ids }));
  return withTasks({ status, delivered }, ...groups, lacking);
}

function measureLengths(
  { median, counts }: ReferenceLengths,
  min: number,
  lacking: TaskGroup,
): Measure {
  if (median === null) return NO_REFERENCE;
  const lengths = counts.flatMap(({ calls, tasks }) => tasks.map(() => calls));
  const missing = (length: number): number[] => lacking.tasks.map(() => length);
  const status = statusWithin(
    [middleOf([...missing(0), ...lengths]), middleOf([...lengths, ...missing(Infinity)])],
    { min },
  );
  const delivered = `a median of ${counted(median, 'call')}${lackText(lacking)}`;
  const groups = counts.map(({ calls, tasks }) => ({ name: counted(calls, 'call'), tasks }));
  return withTasks({ status, delivered }, ...groups, lacking);
}

function middleOf(sorted: readonly number[]): number {
  return ((sorted[(sorted.length - 1) >> 1] ?? 0) + (sorted[sorted.length >> 1] ?? 0)) / 2;
}
