import type { RunInspection } from '../environment/run-inspection';
import type { Spec } from '../format/spec';
import { taskLabel, type Task } from '../format/task';
import { copiesIn } from '../quality/copies';
import type { Item } from '../release/items';
import { counted } from '../words';
import { difficultyRequirements } from './difficulty';
import { partRequirements } from './parts';
import { taskGroup, unchecked, withTasks, type Requirement } from './requirement';
import { overlapRequirements } from './splits';
import { mixRequirements } from './tasks';
import { varietyRequirements } from './variety';

/** Those that the generator does not plan for, so that what it writes may miss them. */
export const QUALITY_FIELDS = [
  'splits',
  'tools',
  'policies',
  'distinct_instructions',
  'distinct_call_sequences',
  'min_reference_calls',
  'max_baseline',
  'pass_rate',
] as const satisfies (keyof Spec)[];

const SHARED = {
  given: 'gives an agent the same as',
  request: 'asks the same as',
  answer: 'has the same answer as',
};

/** Copies count for nothing. Where some tasks may be copies, a row must come out alike either way. */
export async function taskRequirements(
  inspection: RunInspection,
  spec: Spec,
): Promise<Requirement[]> {
  const { originals, copies, doubtful } = await copiesIn(inspection.release);
  const measure = async (items: readonly Item<Task>[]): Promise<Requirement[]> => {
    const tasks = items.map(({ value }) => value);
    return [
      ...mixRequirements(inspection.release, spec, tasks, copies),
      ...(await overlapRequirements(inspection, spec)),
      ...partRequirements(inspection.release, spec, tasks),
      ...varietyRequirements(inspection.release, spec, tasks),
      ...(await difficultyRequirements(inspection, spec, items)),
    ];
  };
  const rows = await measure(originals);
  const [first] = doubtful;
  if (!first) return rows;
  const unsure = new Set(doubtful.map(({ task }) => task));
  const without = await measure(originals.filter(({ value }) => !unsure.has(value)));
  const [one, other] = [first.task, first.of].map(({ task_id }) => taskLabel(task_id));
  const reason = `${counted(unsure.size, 'task may be a copy', 'tasks may be copies')}: ${one} ${SHARED[first.shares]} ${other}, and differs only in ${first.fields.join(', ')}`;
  const doubt = withTasks(unchecked(reason), taskGroup('May be copies', [...unsure]));
  return rows.map((row, at) => (row.status === without[at]?.status ? row : { ...row, ...doubt }));
}
