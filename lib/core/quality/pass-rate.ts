import type { Task } from '../format/task';
import { hasFailed } from '../grading/grade';
import { gradeEpisodes } from '../grading/grade-episodes';
import type { Inspection } from '../release/context';
import { inBatches } from '../release/episode-batches';

export interface GradedRun {
  task: Task;
  /** Null where it has neither a grade nor a recorded verdict, or crashed, or has no events. */
  failed: boolean | null;
  /** Waybill could not grade it, so the verdict is the log's own. */
  isByRecord: boolean;
}

/** One agent's recorded runs of the release's tasks. */
export async function runsOfAgent(
  { release, sql }: Pick<Inspection, 'release' | 'sql'>,
  name: string,
): Promise<GradedRun[]> {
  const log = await release.episodes();
  const runs: GradedRun[] = [];
  for (const batch of inBatches(log.inOrder.filter(({ agent }) => agent === name))) {
    const ids = batch.map(({ id }) => id);
    for (const grade of await gradeEpisodes(release, await log.read(sql, ids))) {
      const item = grade.task_id === null ? undefined : release.task(grade.task_id);
      // A verdict with no run behind it is only the seller's word.
      const isBare = grade.passed === null && log.summaries.get(grade.episode_id)?.events === 0;
      const failed = isBare ? null : hasFailed(grade);
      if (item)
        runs.push({
          task: item.value,
          failed,
          isByRecord: failed !== null && grade.passed === null,
        });
    }
  }
  return runs;
}
