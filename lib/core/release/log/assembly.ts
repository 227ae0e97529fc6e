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
}

/** How the lines of one file are read. */
export interface FileTerms {
  mapping: Pick<Mapping, 'episodes' | 'events' | 'tables'>;
  numbering: Numbering;
  facts: LogFacts;
}

/** What only reading the whole log could tell of one episode. */
export interface EpisodeNote {
  id: string;
  taskId: string | null;
  /** Those that could change its grade. */
  typos: readonly Typo[] | undefined;
  /** Why its events may not all be its own, or not all be there, as a clause. */
  doubt: string | undefined;
}

export interface AssemblyPlan {
  /** By the episodes' numbers, in the order in which they are wanted. */
  notes: Map<number, EpisodeNote>;
  ownLogs: ReadonlySet<string>;
  terms: Record<'added' | 'others', FileTerms>;
  /** The first line of an episodes file that could not be read. */
  lostEpisode: Problem | undefined;
}

/** Some episodes with their lines still as text, fit to be sent to another thread. */
export interface PackedEpisodes {
  plan: AssemblyPlan;
  lines: PackedEntries[];
  events: PackedEntries[];
}

export function unpackEpisodes({ plan, lines, events }: PackedEpisodes): RecordedEpisode[] {
  const assembly = new Assembly(plan);
  // Taken out, so that the bytes can go while the episodes are worked on.
  for (const packed of lines.splice(0))
    for (const stored of unpackEntries(packed)) assembly.addLine(stored);
  for (const packed of events.splice(0))
    for (const stored of unpackEntries(packed)) assembly.addEvent(stored);
  return assembly.finish();
}

export function eventOf(
  stored: StoredEntry,
  mapping: FileTerms['mapping'],
  id: string,
): EpisodeEvent {
  const event = readEvent(parseStored(stored), mapping, () => stored.count, stored.file);
  // Which run a line belongs to may have taken the lines before it to tell.
  event.episode_id = id;
  return event;
}

/** Puts episodes together from their lines. Each one's own line comes before its events. */
export class Assembly {
  private readonly found = new Map<number, RecordedEpisode & { id: string }>();

  constructor(private readonly plan: AssemblyPlan) {
    for (const [number, { id, taskId }] of plan.notes) {
      const episode = { episode_id: id, task_id: taskId };
      this.found.set(number, { id, episode, place: undefined, events: [], eventPlaces: [] });
    }
  }

  addLine(stored: StoredEntry): void {
    const { file, line } = stored;
    const recorded = this.found.get(stored.episode);
    if (!recorded) return;
    const episode = readEpisode(parseStored(stored), this.termsOf(file).mapping.episodes, file);
    episode.task_id ??= recorded.episode.task_id;
    recorded.episode = episode;
    recorded.place = { file, line };
  }

  addEvent(stored: StoredEntry): void {
    const { file, line } = stored;
    const recorded = this.found.get(stored.episode);
    recorded?.events.push(eventOf(stored, this.termsOf(file).mapping, recorded.id));
    recorded?.eventPlaces.push({ file, line });
  }

  finish(): RecordedEpisode[] {
    return [...this.found].map(([number, { episode: read, place, events, eventPlaces }]) => {
      const { typos, doubt } = this.plan.notes.get(number) ?? {};
      const episode = typos ? withTypos(read, typos) : read;
      const recorded = completeEpisode({ episode, place, events, eventPlaces });
      recorded.log = this.factsOf(recorded, doubt);
      return recorded;
    });
  }

  private factsOf({ place, events, eventPlaces }: RecordedEpisode, doubt?: string): LogFacts {
    const { facts, numbering } = this.termsOf((eventPlaces[0] ?? place)?.file ?? '');
    const lost = place ? undefined : this.plan.lostEpisode;
    const fault =
      doubt ??
      sequenceProblem(events, numbering) ??
      (lost && `its own line may be ${describeProblem(lost)}`);
    return fault === undefined ? facts : { ...facts, fault };
  }

  private termsOf(file: string): FileTerms {
    return this.plan.terms[this.plan.ownLogs.has(file) ? 'added' : 'others'];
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
