import type { Problem } from '../../errors';
import type { Entry } from '../../files/entries';
import type { Episode } from '../../format/episode';
import { withSlips, type Slip } from '../../format/slips';

const NOT_GRADED = new Set('agent usage tokens cost_usd action_id at'.split(' '));
const MOST_REPORTED = 1_000;

/** The slips in a log. A program repeats its slip on every line, so each is told at its first. */
export class LogSlips {
  private readonly reported = new Set<string>();
  private readonly byEpisode = new Map<string, readonly Slip[]>();

  constructor(private readonly report: (problem: Problem) => void) {}

  /** Reads a line. Its slips are reported first, since they may be why it cannot be read. */
  read<T extends { episode_id: string }>(entry: Entry, slips: readonly Slip[], read: () => T): T {
    if (slips.length === 0) return read();
    const { file, line } = entry;
    for (const { message } of slips) {
      if (this.reported.has(file + message) || this.reported.size >= MOST_REPORTED) continue;
      this.reported.add(file + message);
      this.report({ code: 'field.unknown', file, line, message });
    }
    const value = read();
    const graded = slips.filter(({ meant }) => !NOT_GRADED.has(meant));
    if (graded.length > 0 && !this.byEpisode.has(value.episode_id)) {
      const placed = graded.map((slip) => ({
        ...slip,
        message: `on line ${line} of ${file}, ${slip.message}`,
      }));
      this.byEpisode.set(value.episode_id, placed);
    }
    return value;
  }

  /** The episode, with any slips that could change its grade noted on it. */
  marked(episode: Episode): Episode {
    const slips = this.byEpisode.get(episode.episode_id);
    return slips ? withSlips(episode, slips) : episode;
  }
}
