import type { EpisodeSummary } from '../release/episode-log';
import type { Inspection } from './context';

const MAX_OFFERED = 300;

export interface EpisodeCounts {
  episodes: number;
  /** Those with a recorded verdict, and those of them that passed. */
  judged: number;
  passed: number;
}

export async function listEpisodes({ release }: Inspection): Promise<EpisodeSummary[]> {
  return [...(await release.episodes()).summaries.values()];
}

export async function episodeCounts(inspection: Inspection): Promise<EpisodeCounts> {
  const all = await listEpisodes(inspection);
  return {
    episodes: all.length,
    judged: all.filter(({ passed }) => passed !== null).length,
    passed: all.filter(({ passed }) => passed).length,
  };
}

/** The ids of the episodes before and after one, in the order of the log. */
export async function episodeNeighbours(
  inspection: Inspection,
  { id }: { id: string },
): Promise<{ previous: string | undefined; next: string | undefined }> {
  const all = await listEpisodes(inspection);
  const position = all.findIndex((summary) => summary.id === id);
  return { previous: all[position - 1]?.id, next: all[position + 1]?.id };
}

/** Some other episodes to compare one with, those of the same task first. */
export async function comparableEpisodes(
  inspection: Inspection,
  { id, taskId }: { id: string; taskId: string | null },
): Promise<{ id: string; isSameTask: boolean }[]> {
  const others = (await listEpisodes(inspection)).filter((summary) => summary.id !== id);
  const withTask = (isSameTask: boolean): { id: string; isSameTask: boolean }[] =>
    others
      .filter((summary) => (summary.taskId === taskId) === isSameTask)
      .slice(0, MAX_OFFERED)
      .map((summary) => ({ id: summary.id, isSameTask }));
  return [...withTask(true), ...withTask(false)].slice(0, MAX_OFFERED);
}
