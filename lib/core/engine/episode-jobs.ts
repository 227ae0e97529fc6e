import type { Task } from '../format/task';
import type { Inspection } from '../release/context';
import { inBatches } from '../release/episode-batches';
import type { EpisodeSummary, RecordedEpisode } from '../release/episode-log';
import { unpackEpisodes, type PackedEpisodes } from '../release/log/assembly';
import { overlapping, type ThreadJob } from '../threads';
import { hostOf, replicaOf, taskPacker, type PackedItem, type ReleaseHost } from './replica';

interface Batch<Setting> {
  episodes: PackedEpisodes;
  tasks: PackedItem<Task>[];
  setting: Setting;
}

export type EpisodeJob<Setting, Result> = ThreadJob<Batch<Setting>, Result, ReleaseHost>;

/** `judge` may look at no tasks but those of its episodes, and not at the log. */
export function episodeJob<Setting, Result>(
  name: string,
  judge: (inspection: Inspection, recorded: RecordedEpisode[], setting: Setting) => Promise<Result>,
): EpisodeJob<Setting, Result> {
  return {
    name,
    async start(host) {
      const replica = await replicaOf(host);
      return ({ episodes, tasks, setting }) =>
        judge(replica(tasks), unpackEpisodes(episodes), setting);
    },
  };
}

/** The work of one thread, where no others can be had or they would not repay their start. */
interface Alone<Result> {
  width: number;
  judge(recorded: RecordedEpisode[]): Promise<Result>;
}

/** Judges episodes a batch at a time, and gives each batch's result in the order of the batches. */
export async function* judgeInBatches<Setting, Result>(
  inspection: Inspection,
  summaries: readonly EpisodeSummary[],
  alone: Alone<Result>,
  inThreads: { job: EpisodeJob<Setting, Result>; setting: Setting } | undefined,
): AsyncGenerator<[EpisodeSummary[], Result]> {
  const { release, sql, signal } = inspection;
  const log = await release.episodes();
  const bytes = (log.bytes * summaries.length) / log.inOrder.length;
  // A thread has neither the tasks' texts nor the release as it was opened, which an edit needs.
  const isEdited = release.draft.some((edit) => edit.kind !== 'file');
  const { hire } = release.tables.warehouse;
  const crew = inThreads && !isEdited && hire?.(inThreads.job, hostOf(inspection), bytes);
  const idsOf = (batch: EpisodeSummary[]): string[] => batch.map(({ id }) => id);
  if (!crew) {
    yield* overlapping(inBatches(summaries), alone.width, async (batch) => [
      batch,
      await alone.judge(await log.read(sql, idsOf(batch))),
    ]);
    return;
  }
  try {
    const packTasks = await taskPacker(inspection);
    yield* overlapping(inBatches(summaries), crew.width, async (batch) => {
      signal?.throwIfAborted();
      const episodes = await log.pack(sql, idsOf(batch));
      const tasks = packTasks(batch.map(({ taskId }) => taskId));
      return [batch, await crew.run({ episodes, tasks, setting: inThreads.setting })];
    });
  } finally {
    await crew.end();
  }
}
