import type { Inspection } from '../release/context';
import { inBatches } from '../release/episode-batches';
import type { EpisodeLog, EpisodeSummary, RecordedEpisode } from '../release/episode-log';
import { unpackEpisodes, type PackedEpisodes } from '../release/log/assembly';
import { readSkimmed, type Reading } from '../release/log/first-reading';
import { overlapping, type ThreadJob } from '../threads';
import { hostOf, replicaOf, type ReleaseHost } from './replica';

interface Batch<Setting> {
  episodes: PackedEpisodes;
  isSkimmed: boolean;
  setting: Setting;
}

/** Undefined where the episodes were not as they had been skimmed. */
type Judged<Result> = { result: Result; reading?: Reading | undefined } | undefined;

export type EpisodeJob<Setting, Result> = ThreadJob<Batch<Setting>, Judged<Result>, ReleaseHost>;

/** `judge` may look at no tasks but those of its episodes, and not at the log. */
export function episodeJob<Setting, Result>(
  name: string,
  judge: (inspection: Inspection, recorded: RecordedEpisode[], setting: Setting) => Promise<Result>,
): EpisodeJob<Setting, Result> {
  return {
    name,
    async start(host) {
      const replica = await replicaOf(host);
      return (batch) =>
        judgePacked(batch, async (recorded) => {
          const taskIds = recorded.map(({ episode }) => episode.task_id ?? '');
          return judge(await replica(taskIds), recorded, batch.setting);
        });
    },
  };
}

async function judgePacked<Result>(
  { episodes, isSkimmed }: Batch<unknown>,
  judge: (recorded: RecordedEpisode[]) => Promise<Result>,
): Promise<Judged<Result>> {
  if (!isSkimmed) return { result: await judge(unpackEpisodes(episodes)) };
  const read = readSkimmed(episodes);
  return read && { result: await judge(read.recorded), reading: read.reading };
}

export interface Judges<Setting, Result> {
  settingOf(ids: string[]): Setting;
  /** The work of one thread, where no others can be had or they would not repay their start. */
  alone: { width: number; judge(recorded: RecordedEpisode[], setting: Setting): Promise<Result> };
  inThreads: EpisodeJob<Setting, Result> | undefined;
}

/** Judges episodes a batch at a time, and gives each batch's result in the order of the batches. */
export async function* judgeInBatches<Setting, Result>(
  inspection: Inspection,
  summaries: readonly EpisodeSummary[],
  judges: Judges<Setting, Result>,
): AsyncGenerator<[EpisodeSummary[], Result]> {
  const log = await inspection.release.episodes();
  for await (const [batch, judged] of judgeAll(inspection, { log, summaries }, judges))
    if (judged) yield [batch, judged.result];
}

/**
 * Loads the log, unless it is loaded, and judges its episodes as their lines are first parsed. A
 * later line can change what an episode rests on, so this gives the ids whose results do not stand.
 */
export async function judgeWhileLoading<Setting, Result>(
  inspection: Inspection,
  judges: Judges<Setting, Result>,
  take: (log: EpisodeLog, batch: EpisodeSummary[], result: Result) => Promise<void>,
): Promise<string[]> {
  const taken: { skimmed: EpisodeLog; batch: EpisodeSummary[]; terms: Reading['terms'] }[] = [];
  const log = await inspection.release.episodes(async (skimmed) => {
    const work = { log: skimmed, summaries: skimmed.inOrder, isSkimmed: true };
    for await (const [batch, judged] of judgeAll(inspection, work, judges)) {
      if (!judged?.reading) return;
      skimmed.confirm(judged.reading);
      taken.push({ skimmed, batch, terms: judged.reading.terms });
      await take(skimmed, batch, judged.result);
    }
  });
  return taken.flatMap(({ skimmed, batch, terms }) => {
    if (!log.bearsOut(terms)) return idsOf(batch);
    return log === skimmed
      ? []
      : idsOf(batch).filter((id) => log.basisOf(id) !== skimmed.basisOf(id));
  });
}

interface Work {
  log: EpisodeLog;
  summaries: readonly EpisodeSummary[];
  isSkimmed?: boolean;
}

async function* judgeAll<Setting, Result>(
  inspection: Inspection,
  { log, summaries, isSkimmed = false }: Work,
  judges: Judges<Setting, Result>,
): AsyncGenerator<[EpisodeSummary[], Judged<Result>]> {
  if (summaries.length === 0) return;
  const { release, sql, signal } = inspection;
  const { alone, inThreads } = judges;
  const bytes = (log.bytes * summaries.length) / log.inOrder.length;
  // A thread has neither the tasks' texts nor the release as it was opened, which an edit needs.
  const isEdited = release.draft.some((edit) => edit.kind !== 'file');
  const { hire } = release.tables.warehouse;
  const crew = inThreads && !isEdited ? hire?.(inThreads, hostOf(inspection), bytes) : undefined;
  const judge = async (ids: string[]): Promise<Judged<Result>> => {
    signal?.throwIfAborted();
    const setting = judges.settingOf(ids);
    // Unlike unpacking, reading takes turns.
    if (!crew && !isSkimmed)
      return { result: await alone.judge(await log.read(sql, ids), setting) };
    const batch = { episodes: await log.pack(sql, ids), isSkimmed, setting };
    return crew?.run(batch) ?? judgePacked(batch, (recorded) => alone.judge(recorded, setting));
  };
  try {
    yield* overlapping(inBatches(summaries), (crew ?? alone).width, async (batch) => [
      batch,
      await judge(idsOf(batch)),
    ]);
  } finally {
    await crew?.end();
  }
}

function idsOf(batch: readonly EpisodeSummary[]): string[] {
  return batch.map(({ id }) => id);
}
