import type { Episode, EpisodeEvent } from '../../format/episode';
import { answerOf, wordsIn } from '../../grading/communication';
import type { Gradable, LogFacts } from '../../grading/grade';
import { finishOf } from '../../mapping/events';
import { sequenceFault } from './numbering';

/** Finds what a log records at all. What it never records is not held against an agent. */
export class LogContents {
  readonly facts: LogFacts = { hasOutcomes: false, hasChanges: false, hasWords: false };

  /** `agents` are the agent's names in another tool's log. */
  constructor(private readonly agents?: readonly string[]) {}

  addEpisode(episode: Episode): void {
    this.facts.hasOutcomes ||= Boolean(episode.outcome);
    this.facts.hasWords ||= answerOf(episode) !== undefined;
  }

  addEvent(event: EpisodeEvent): void {
    this.facts.hasOutcomes ||= finishOf(event) !== undefined;
    this.facts.hasWords ||= wordsIn(event, this.agents) !== undefined;
    this.facts.hasChanges ||= event.changes.some(({ set }) => Object.keys(set).length > 0);
  }
}

/** Episodes from no file, to be graded as if one log held them. */
export function asOneLog(episodes: readonly Gradable[]): Gradable[] {
  const contents = new LogContents();
  for (const { episode, events } of episodes) {
    contents.addEpisode(episode);
    for (const event of events) contents.addEvent(event);
  }
  return episodes.map((one) => {
    const fault = sequenceFault(one.events, { from: 1 });
    return { ...one, log: { ...contents.facts, fault } };
  });
}
