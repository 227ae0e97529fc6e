import { AGENT } from '@/lib/core/format/episode';
import type { Finish } from '@/lib/core/format/task';
import type { Play } from '@/lib/core/inspect/play';
import type { Timeline } from '@/lib/core/inspect/timeline';

/** A recording, cut just before one of the agent's calls. */
export interface Fork {
  name: string;
  episodeId: string;
  step: number;
  calls: Play['calls'];
  /** That call, and those after it. */
  later: Play['calls'];
  finish: Finish | null | undefined;
}

export function forkAt({ episode, steps }: Timeline, step: number): Fork {
  const events = steps.map(({ event }) => event).filter(({ type }) => type === 'call');
  const calls = events.map(({ tool, args, actor }) => ({
    tool: tool ?? '',
    args: args ?? {},
    actor,
  }));
  const found = events.findIndex((event) => event.actor === AGENT && (event.step ?? 0) >= step);
  const cut = found < 0 ? calls.length : found;
  const episodeId = episode.episode_id;
  return {
    name: `${episodeId}@${step}`,
    episodeId,
    step,
    calls: calls.slice(0, cut),
    later: calls.slice(cut),
    finish: episode.outcome,
  };
}
