import { describeProblem, type Problem } from '../../errors';
import type { Episode, EpisodeEvent } from '../../format/episode';
import type { Mapping } from '../../format/mapping';
import { withTypos, type Typo } from '../../format/typos';
import { readEpisode } from '../../mapping/episodes';
import { finishOf, readEvent } from '../../mapping/events';
import type { LogFacts } from './contents';
import { parseStored, unpackEntries, type PackedEntries, type StoredEntry } from './entry-index';
import { sequenceProblem, type Numbering } from './numbering';

export interface LogPosition {
  file: string;
  line: number;
}

export interface RecordedEpisode {
  episode: Episode;
  /** Absent where the episode is known only from its events. */
  place: LogPosition | undefined;
  /** In `seq` order. */
  events: EpisodeEvent[];
  eventPlaces: LogPosition[];
  log?: LogFacts | undefined;
  /** Only where its events are read through a mapping. */
  mappedNumbering?: Numbering | undefined;
}

export type LogMapping = Pick<Mapping, 'episodes' | 'events' | 'tables'>;

/** How the lines of one file are read. */
interface FileTerms {
  mapping: LogMapping;
  numbering: Numbering;
  facts: LogFacts;
}

export type LogTerms = Record<'added' | 'others', FileTerms>;

/** What only reading the whole log could tell of one episode. */
export interface EpisodeNote {
  id: string;
  taskId: string | null;
  /** Those that could change its grade. */
  typos: readonly Typo[] | undefined;
  /** Why its events may not all be its own, or not all be there, as a clause. */
  doubt: string | undefined;
  /** Where it has no line of its own, the first that could not be read. */
  lostLine: Problem | undefined;
}

export interface AssemblyPlan {
  /** By the episodes' numbers, in the order in which they are wanted. */
  notes: Map<number, EpisodeNote>;
  ownLogs: ReadonlySet<string>;
  terms: LogTerms;
}

/** Some episodes with their lines still as text, fit to be sent to another thread. */
export interface PackedEpisodes {
  plan: AssemblyPlan;
  lines: PackedEntries[];
  events: PackedEntries[];
}

export function unpackEpisodes({ plan, lines, events }: PackedEpisodes): RecordedEpisode[] {
  const assembly = new Assembly(plan.notes);
  for (const stored of unpackEntries(lines)) assembly.addLine(stored, episodeOf(stored, plan));
  for (const stored of unpackEntries(events)) assembly.addEvent(stored, eventOf(stored, plan));
  return assembly.finish(plan);
}

export function partOf(ownLogs: ReadonlySet<string>, file: string): keyof LogTerms {
  return ownLogs.has(file) ? 'added' : 'others';
}

function termsOf({ ownLogs, terms }: AssemblyPlan, file: string): FileTerms {
  return terms[partOf(ownLogs, file)];
}

export function episodeOf(stored: StoredEntry, plan: AssemblyPlan): Episode {
  const { file } = stored;
  return readEpisode(parseStored(stored), termsOf(plan, file).mapping.episodes, file);
}

export function eventOf(stored: StoredEntry, plan: AssemblyPlan): EpisodeEvent {
  const { file, count } = stored;
  return readEvent(parseStored(stored), termsOf(plan, file).mapping, () => count, file);
}

/** Puts episodes together from their lines. */
export class Assembly {
  private readonly found = new Map<number, RecordedEpisode>();

  constructor(notes: AssemblyPlan['notes']) {
    for (const [number, { id }] of notes) {
      const episode = { episode_id: id };
      this.found.set(number, { episode, place: undefined, events: [], eventPlaces: [] });
    }
  }

  addLine({ episode: number, file, line }: StoredEntry, episode: Episode): void {
    const recorded = this.found.get(number);
    if (!recorded) return;
    recorded.episode = episode;
    recorded.place = { file, line };
  }

  addEvent({ episode: number, file, line }: StoredEntry, event: EpisodeEvent): void {
    const recorded = this.found.get(number);
    if (!recorded) return;
    // Which run a line belongs to may have taken the lines before it to tell.
    event.episode_id = recorded.episode.episode_id;
    recorded.events.push(event);
    recorded.eventPlaces.push({ file, line });
  }

  finish(plan: AssemblyPlan): RecordedEpisode[] {
    return [...this.found].map(([number, { episode: read, place, events, eventPlaces }]) => {
      const { taskId = null, typos, doubt, lostLine } = plan.notes.get(number) ?? {};
      read.task_id ??= taskId;
      const episode = typos ? withTypos(read, typos) : read;
      const recorded = completeEpisode({ episode, place, events, eventPlaces });
      const [first] = recorded.eventPlaces;
      const { mapping, facts, numbering } = termsOf(plan, (first ?? place)?.file ?? '');
      const fault =
        doubt ??
        sequenceProblem(events, numbering) ??
        (lostLine && `its own line may be ${describeProblem(lostLine)}`);
      recorded.log = fault === undefined ? facts : { ...facts, fault };
      if (first && mapping.events) recorded.mappedNumbering = numbering;
      return recorded;
    });
  }
}

/** Puts the events in order, and adds what they tell of each other and of the episode. */
function completeEpisode(recorded: RecordedEpisode): RecordedEpisode {
  const { episode, events, eventPlaces } = recorded;
  if (events.some(({ seq }, index) => seq < (events[index - 1]?.seq ?? seq))) {
    const places = new Map(events.map((event, index) => [event, eventPlaces[index]]));
    events.sort((left, right) => left.seq - right.seq);
    recorded.eventPlaces = events.flatMap((event) => places.get(event) ?? []);
  }
  numberSteps(events);
  const finish = events.map(finishOf).findLast((stated) => stated !== undefined);
  if (finish) episode.outcome ??= finish;
  return recorded;
}

/** Gives a step to events that state none, as the format counts them. */
function numberSteps(events: EpisodeEvent[]): void {
  let calls = 0;
  for (const event of events) {
    if (event.type === 'call') calls += 1;
    event.step ??= event.type === 'scheduled' ? calls + 1 : calls;
  }
}
