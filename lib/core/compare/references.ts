import { batches } from '../collections';
import { whyNotRunnable } from '../engine/runnable';
import { runScripts } from '../engine/scripts';
import type { Task } from '../format/task';
import type { Inspection } from '../release/context';
import { yieldTurn } from '../sql/connection';
import { firstDivergence, type Divergence } from './divergence';
import { awaitPair, mapPair, type Named, type Pair } from './parts';

const TASKS_PER_BATCH = 1_000;

export interface ReferenceRuns {
  affected: (Named & Divergence)[];
  /** Those that have no reference that can be run in both. */
  unknown: string[];
}

/**
 * Whether changed rows, contracts or rules reach tasks that are themselves the same. The earlier
 * reference is run in both releases, so that a rewritten one does not count.
 */
export async function runInBoth(
  { sql, progress }: Pick<Inspection, 'sql' | 'progress'>,
  releases: Pair,
  ids: readonly string[],
): Promise<ReferenceRuns> {
  const runnable = (id: string): Pair<Task>[] => {
    const { before, after } = mapPair(releases, (release) => release.task(id)?.value);
    if (!before || !after) return [];
    const tasks = { before, after: { ...after, reference: before.reference } };
    const obstacles = mapPair(releases, (release, side) => whyNotRunnable(release, tasks[side]));
    return (obstacles.before ?? obstacles.after) === undefined ? [tasks] : [];
  };

  const affected: ReferenceRuns['affected'] = [];
  const run = new Set<string>();
  for (const [index, some] of [...batches(ids, TASKS_PER_BATCH)].entries()) {
    progress?.('Running the references in both', (index * TASKS_PER_BATCH) / ids.length);
    await yieldTurn(sql);
    const batch = some.flatMap(runnable);
    const runs = await awaitPair(releases, (release, side) =>
      runScripts(
        release,
        batch.map(({ [side]: task }) => ({
          task,
          episodeId: 'reference',
          lines: task.reference?.calls ?? [],
        })),
      ),
    );
    batch.forEach(({ after }, at) => {
      run.add(after.task_id);
      const divergence = firstDivergence(mapPair(runs, (all) => all[at]?.events ?? []));
      if (divergence) affected.push({ id: after.task_id, ...divergence });
    });
  }
  return { affected, unknown: ids.filter((id) => !run.has(id)) };
}
