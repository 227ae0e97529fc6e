import { unique } from '../../collections';
import type { Entry } from '../../files/entries';
import {
  Assembly,
  partOf,
  type LogTerms,
  type PackedEpisodes,
  type RecordedEpisode,
} from './assembly';
import { Census } from './census';
import { parseStored, unpackEntries, type StoredEntry } from './entry-index';
import type { EpisodeSummary } from './episode-index';
import { episodeGist, eventGist } from './gists';
import type { SeqRange } from './numbering';

/** What the lines of some skimmed episodes turned out to hold. */
export interface Reading {
  summaries: EpisodeSummary[];
  mappedSeqs: Map<string, SeqRange>;
  /** Those on which the episodes were put together. The rest of the log may yet change them. */
  terms: Partial<LogTerms>;
}

/**
 * Reads skimmed episodes as a small log of their own. It gives nothing where a line belongs to
 * another episode or has anything to report, since only the whole log, read in order, can place that.
 */
export function readSkimmed({
  plan,
  lines,
  events,
}: PackedEpisodes): { recorded: RecordedEpisode[]; reading: Reading } | undefined {
  const census = new Census(plan.terms.others.mapping, plan.ownLogs);
  const assembly = new Assembly(plan.notes);
  const parts = unique([...lines, ...events].map(({ file }) => partOf(plan.ownLogs, file)));
  const owned = <Line extends { episode_id: string }>(stored: StoredEntry, line: Line): Line => {
    if (line.episode_id === plan.notes.get(stored.episode)?.id && census.problems.length === 0)
      return line;
    throw new Error('The line is not as it was skimmed.');
  };
  try {
    for (const stored of unpackEntries(lines)) {
      const episode = owned(stored, census.readEpisode(entryOf(stored)));
      census.addEpisode(stored.file, episodeGist(episode), 0);
      assembly.addLine(stored, episode);
    }
    for (const stored of unpackEntries(events)) {
      const event = owned(stored, census.readEvent(entryOf(stored)));
      const agents = census.mappingOf(stored.file).events?.agents;
      const { count } = census.addEvent(stored.file, eventGist(event, agents), 0);
      if (count > 0) event.seq = count;
      assembly.addEvent(stored, event);
    }
  } catch {
    return undefined;
  }
  census.addFacts(plan.terms);
  for (const note of plan.notes.values())
    note.taskId = census.episodes.find(note.id)?.taskId ?? null;
  const found = census.plan(plan.notes);
  const terms = Object.fromEntries(parts.map((part) => [part, found.terms[part]]));
  const { episodes, mappedSeqs } = census;
  return {
    recorded: assembly.finish(found),
    reading: { summaries: episodes.listed, mappedSeqs, terms },
  };
}

function entryOf(stored: StoredEntry): Entry {
  const { file, line, text } = stored;
  return { file, line, index: 0, text, value: parseStored(stored) };
}
