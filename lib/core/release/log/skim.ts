import type { Bytes } from '../../bytes';
import type { JsonObject } from '../../format/json';
import type { EpisodeMapping } from '../../format/mapping';
import { tryParseJson } from '../../format/parse-json';
import { episodeIdOf } from '../../mapping/episode-ids';
import { escapeRegExp } from '../../regexp';
import type { Ahead } from './entry-index';
import { summaryOf } from './episode-index';
import type { EpisodeGist, EventGist } from './gists';

const OWN_FIELDS: EpisodeMapping = { fields: { episode_id: 'episode_id' } };
const NO_FACTS = { hasOutcomes: false, hasChanges: false, hasWords: false };
const LINES_PER_SAMPLE = 1_000;
const decoder = new TextDecoder();

/** Without a field for it, only the lines before tell which run an event belongs to. */
export function canSkim(events: EpisodeMapping | undefined): boolean {
  return !events || events.fields.episode_id !== undefined;
}

export function skimEpisodes(
  file: string,
  mapping: EpisodeMapping | undefined,
): Ahead<EpisodeGist> {
  return skimmer(file, mapping, (id) => ({ ...NO_FACTS, summary: summaryOf({ episode_id: id }) }));
}

export function skimEvents(file: string, mapping: EpisodeMapping | undefined): Ahead<EventGist> {
  const { hasOutcomes, hasChanges, hasWords } = NO_FACTS;
  return skimmer(file, mapping, (id) => {
    return {
      id,
      taskId: null,
      seq: 0,
      call: false,
      finish: null,
      hasOutcomes,
      hasChanges,
      hasWords,
    };
  });
}

/**
 * Gives gists that hold only a guess at each line's episode. A few lines are left to be read,
 * as a sample: they show early what the log records, and whether every line has some fault.
 */
function skimmer<Gist>(
  file: string,
  mapping: EpisodeMapping | undefined,
  gistOf: (id: string) => Gist,
): Ahead<Gist> {
  const guess = idGuesser(file, mapping);
  let count = 0;
  return {
    width: 1,
    isPlain: false,
    read: (spans) =>
      Promise.resolve(
        spans.map(({ bytes }) => {
          count += 1;
          const id = count % LINES_PER_SAMPLE !== 1 && bytes ? guess(bytes) : undefined;
          return id === undefined ? undefined : gistOf(id);
        }),
      ),
  };
}

/** It takes the first member of each name, however deep that lies. */
export function idGuesser(
  file: string,
  mapping: EpisodeMapping = OWN_FIELDS,
): (line: Bytes) => string | undefined {
  const patterns = ['episode_id', 'task_id', 'trial'].flatMap((name): [string, RegExp][] => {
    const member = mapping.fields[name]?.split('.').at(-1);
    if (member === undefined) return [];
    const pattern = String.raw`"${escapeRegExp(member)}"\s*:\s*("(?:[^"\\]|\\.){0,500}"|\d+)`;
    return [[name, new RegExp(pattern)]];
  });
  return (line) => {
    const text = decoder.decode(line);
    const known: JsonObject = {};
    for (const [name, pattern] of patterns) {
      // Parsed, and not cut out: a slice would keep its whole line in memory.
      const value = tryParseJson(pattern.exec(text)?.[1] ?? 'null') ?? null;
      if (value !== null) known[name] = value;
    }
    return episodeIdOf(known, mapping, file);
  };
}
