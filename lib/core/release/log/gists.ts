import { concatBytes, type Bytes } from '../../bytes';
import { decodeUtf8 } from '../../files/text';
import type { Episode, EpisodeEvent } from '../../format/episode';
import { isJsonObject, type JsonObject } from '../../format/json';
import { parsePlainJson } from '../../format/parse-json';
import { readEpisode } from '../../mapping/episodes';
import { finishOf, readEvent } from '../../mapping/events';
import { runInEpisode } from '../../mapping/log-reader';
import { episodeTypos, eventTypos } from '../../mapping/mapped-typos';
import type { Crew, ThreadJob } from '../../threads';
import { factsOfEpisode, factsOfEvent, type LogFacts } from './contents';
import type { Ahead } from './entry-index';
import { summaryOf, type CountedEvent, type EpisodeSummary } from './episode-index';

/** All that the log keeps of a line. */
export type EpisodeGist = LogFacts & { summary: EpisodeSummary };
export type EventGist = LogFacts & CountedEvent & { seq: number };

export function episodeGist(episode: Episode): EpisodeGist {
  return { ...factsOfEpisode(episode), summary: summaryOf(episode) };
}

export function eventGist(event: EpisodeEvent, agents?: readonly string[]): EventGist {
  const { hasOutcomes, hasChanges, hasWords } = factsOfEvent(event, agents);
  const { episode_id: id, task_id: task, seq, type, outcome } = event;
  const taskId = typeof task === 'string' ? task : null;
  const finish = finishOf(event)?.outcome ?? null;
  const call = type === 'call' && (outcome ?? null);
  return { id, taskId, seq, call, finish, hasOutcomes, hasChanges, hasWords };
}

/** Lines in the format's own fields, end to end. */
interface Lines {
  kind: keyof typeof READERS;
  bytes: Bytes;
  lengths: number[];
}

/** A chunk is soon read, so more wait, for whenever the main thread is busy. */
const CHUNKS_PER_BATCH = 4;
const UNMAPPED = { tables: {} };

const READERS = {
  episodes: (line: JsonObject) =>
    episodeTypos(line, undefined).length === 0 && runInEpisode(line) === undefined
      ? episodeGist(readEpisode(line, undefined))
      : undefined,
  events: (line: JsonObject) =>
    eventTypos(line, UNMAPPED).length === 0
      ? eventGist(readEvent(line, UNMAPPED, () => 0))
      : undefined,
};

type Gists = (EpisodeGist | EventGist | undefined)[];
type GistOf<Kind extends Lines['kind']> = NonNullable<ReturnType<(typeof READERS)[Kind]>>;
export type GistCrew = Crew<Lines, Gists>;

/** A line with anything to report has no gist. The log reads that one itself, in its turn. */
export const READ_GISTS: ThreadJob<Lines, Gists, object> = {
  name: 'read gists',
  start: () => Promise.resolve(gistsOf),
};

export function gistReader<Kind extends Lines['kind']>(
  crew: GistCrew,
  kind: Kind,
): Ahead<GistOf<Kind>> {
  return {
    width: crew.width * CHUNKS_PER_BATCH,
    isPlain: true,
    read(spans) {
      const lines = spans.map(({ bytes }) => bytes ?? new Uint8Array());
      const lengths = lines.map(({ length }) => length);
      return crew.run({ kind, bytes: concatBytes(lines), lengths }) as Promise<GistOf<Kind>[]>;
    },
  };
}

function gistsOf({ kind, bytes, lengths }: Lines): Gists {
  let end = 0;
  return lengths.map((length) => {
    end += length;
    try {
      const line = parsePlainJson(decodeUtf8(bytes.subarray(end - length, end)));
      return isJsonObject(line) ? READERS[kind](line) : undefined;
    } catch {
      return undefined;
    }
  });
}
