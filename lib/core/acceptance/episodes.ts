import type { Spec } from '../format/spec';
import type { EpisodeSummary } from '../release/episode-log';
import type { Release } from '../release/release';
import { counted } from '../words';
import { judged, requirement, type Measure, type Requirement } from './requirement';

export const EPISODE_FIELDS = ['episodes', 'longest_episode'];

/** The events are loaded only for a spec that asks about them. */
export async function episodeRequirements(
  release: Release,
  { episodes: least, longest_episode: steps }: Spec,
): Promise<Requirement[]> {
  if (least === undefined && steps === undefined) return [];
  const episodes = (await release.episodes()).inOrder;
  const requirements: Requirement[] = [];
  if (least !== undefined) {
    const measure = judged(episodes.length >= least, counted(episodes.length, 'episode'));
    requirements.push(requirement(['episodes'], `at least ${counted(least, 'episode')}`, measure));
  }
  if (steps !== undefined) {
    const asked = `at least ${counted(steps, 'step')}`;
    requirements.push(requirement(['longest_episode'], asked, measureLongest(episodes, steps)));
  }
  return requirements;
}

function measureLongest(episodes: readonly EpisodeSummary[], steps: number): Measure {
  if (episodes.length === 0) return judged(steps === 0, 'no episodes');
  const { id, calls } = episodes.reduce((best, next) => (next.calls > best.calls ? next : best));
  return judged(calls >= steps, `${counted(calls, 'step')}, in ${id}`, { kind: 'episode', id });
}
