import type { Problem } from '../errors';
import type { SourceFile } from '../files/source';
import type { EpisodeEvent } from '../format/episode';
import type { Mapping } from '../format/mapping';
import { readEpisode } from '../mapping/episodes';
import { LogReader } from '../mapping/log-reader';
import { episodeTypos, eventTypos } from '../mapping/mapped-typos';
import { findOwnLogs } from '../mapping/own-logs';
import { filesOfKind } from '../mapping/resolve';
import { yieldTurn, type SqlConnection } from '../sql/connection';
import type { Hire } from '../threads';
import {
  Assembly,
  eventOf,
  type AssemblyPlan,
  type FileTerms,
  type LogPosition,
  type PackedEpisodes,
  type RecordedEpisode,
} from './log/assembly';
import { LogContents } from './log/contents';
import { EntryIndex, knownEntryCount, type Taker } from './log/entry-index';
import { EpisodeIndex, type EpisodeSummary } from './log/episode-index';
import {
  episodeGist,
  eventGist,
  gistReader,
  READ_GISTS,
  type EpisodeGist,
  type EventGist,
  type GistCrew,
} from './log/gists';
import { LogTypos } from './log/log-typos';
import { Losses } from './log/losses';
import { numberingOf, type Numbering, type SeqRange } from './log/numbering';
import { NO_ENTRY } from './log/page';
import { scanEntries, type TextSearch } from './log/scan';

export type { LogPosition, RecordedEpisode } from './log/assembly';
export { isRefusal, type EpisodeSummary } from './log/episode-index';

export interface PlacedEvent {
  event: EpisodeEvent;
  place: LogPosition;
}

/** Episodes and their events. The lines stay in their files, and are parsed when asked for. */
export class EpisodeLog {
  readonly problems: Problem[] = [];
  /** By episode, for the events that are read through a mapping. */
  private readonly mappedSeqs = new Map<string, SeqRange>();
  private numbering: Numbering | undefined;
  private readonly typos = new LogTypos((problem) => this.problems.push(problem));
  private readonly episodeIndex = new EpisodeIndex();
  private readonly losses = new Losses(this.episodeIndex);
  /** The first line of an episodes file that could not be read. */
  private lostEpisode: Problem | undefined;
  /** Nothing says which of the lines with such an id its events belong to. */
  private readonly repeated = new Set<number>();
  /** Apart, so that a run added in Waybill does not change how the release's own are graded. */
  private readonly contents = { added: new LogContents(), others: new LogContents() };
  private readonly episodeLines = new EntryIndex();
  private readonly eventLines = new EntryIndex();
  private readonly ownMapping: Pick<Mapping, 'tables'>;

  private constructor(
    /** Differs between any two logs of one warehouse. */
    readonly id: string,
    private readonly mapping: Mapping,
    private readonly ownLogs: ReadonlySet<string>,
  ) {
    this.ownMapping = { tables: mapping.tables };
  }

  static async load(
    sql: SqlConnection,
    id: string,
    files: readonly SourceFile[],
    mapping: Mapping,
    statedRows: ReadonlyMap<string, number> = new Map(),
    hire?: Hire,
  ): Promise<EpisodeLog> {
    const log = new EpisodeLog(id, mapping, await findOwnLogs(files));
    const [episodes, events] = [
      filesOfKind(files, mapping, 'episodes'),
      filesOfKind(files, mapping, 'events'),
    ];
    const unmapped = [
      ...episodes.filter(({ path }) => !log.mappingOf(path).episodes),
      ...events.filter(({ path }) => !log.mappingOf(path).events),
    ];
    const bytes = unmapped.reduce((sum, { size }) => sum + size, 0);
    const crew = bytes > 0 ? hire?.(READ_GISTS, {}, bytes) : undefined;
    const reader = new LogReader((problem) => log.problems.push(problem));
    try {
      for (const file of episodes)
        await log.episodeLines.add(sql, file, log.episodeTaker(file.path, reader, crew));
      for (const file of events) {
        await log.eventLines.add(sql, file, log.eventTaker(file.path, reader, crew));
        log.endEvents(file, statedRows.get(file.path));
      }
    } finally {
      await crew?.end();
    }
    return log;
  }

  /** The size of its text. */
  get bytes(): number {
    return this.episodeLines.bytes + this.eventLines.bytes;
  }

  /** How the events that are read through a mapping are numbered. */
  mappedNumbering(): Numbering {
    if (this.mapping.events?.fields.seq === undefined) return 'none';
    return (this.numbering ??= numberingOf([...this.mappedSeqs.values()]));
  }

  get summaries(): ReadonlyMap<string, EpisodeSummary> {
    return this.episodeIndex.summaries;
  }

  get inOrder(): readonly EpisodeSummary[] {
    return this.episodeIndex.listed;
  }

  /** The episode's index in `inOrder`, or -1. */
  positionOf(id: string): number {
    return this.episodeIndex.find(id)?.number ?? -1;
  }

  ofTask(taskId: string | null): readonly EpisodeSummary[] {
    return this.episodeIndex.ofTask(taskId);
  }

  /**
   * The episodes with these ids, in that order. An id that is not in the log is left out.
   * With `maxEvents`, only the first of their events in the files are read.
   */
  async read(
    sql: SqlConnection,
    ids: readonly string[],
    maxEvents = Infinity,
  ): Promise<RecordedEpisode[]> {
    await yieldTurn(sql);
    const { plan, lines, events } = this.plan(ids);
    const assembly = new Assembly(plan);
    await this.episodeLines.read(sql, lines, (stored) => assembly.addLine(stored));
    if (events.length > maxEvents) events.sort((left, right) => left - right).splice(maxEvents);
    await this.eventLines.read(sql, events, (stored) => assembly.addEvent(stored));
    return assembly.finish();
  }

  /** As `read`, but leaves the parsing to whoever unpacks them. */
  async pack(sql: SqlConnection, ids: readonly string[]): Promise<PackedEpisodes> {
    await yieldTurn(sql);
    const { plan, lines, events } = this.plan(ids);
    return {
      plan,
      lines: await this.episodeLines.pack(sql, lines),
      events: await this.eventLines.pack(sql, events),
    };
  }

  /** With the numbers of the entries to read. */
  private plan(ids: readonly string[]): { plan: AssemblyPlan; lines: number[]; events: number[] } {
    const notes: AssemblyPlan['notes'] = new Map();
    const [lines, events]: [number[], number[]] = [[], []];
    for (const id of ids) {
      const listing = this.episodeIndex.find(id);
      if (!listing || notes.has(listing.number)) continue;
      const { number, taskId, line, lastEvent } = listing;
      const doubt = this.repeated.has(number)
        ? 'another episode has the same id'
        : this.losses.of(number, lastEvent !== NO_ENTRY);
      notes.set(number, { id, taskId, typos: this.typos.of(id), doubt });
      this.episodeLines.follow(line, lines);
      this.eventLines.follow(lastEvent, events);
    }
    const termsOf = (mapping: FileTerms['mapping'], { facts }: LogContents): FileTerms => ({
      mapping,
      numbering: mapping.events ? this.mappedNumbering() : { from: 1 },
      facts,
    });
    const terms = {
      added: termsOf(this.ownMapping, this.contents.added),
      others: termsOf(this.mapping, this.contents.others),
    };
    const { ownLogs, lostEpisode } = this;
    return { plan: { notes, ownLogs, terms, lostEpisode }, lines, events };
  }

  private contentsOf(file: string): LogContents {
    return this.contents[this.ownLogs.has(file) ? 'added' : 'others'];
  }

  /** The events whose JSON text meets a search, in the order of the files, some at a time. */
  async *scan(
    sql: SqlConnection,
    search: TextSearch,
    word?: string,
  ): AsyncGenerator<PlacedEvent[]> {
    for await (const entries of scanEntries(sql, this.eventLines, search, word)) {
      yield entries.map((stored) => ({
        event: eventOf(stored, this.mappingOf(stored.file), this.episodeIndex.idAt(stored.episode)),
        place: { file: stored.file, line: stored.line },
      }));
    }
  }

  private mappingOf(file: string): FileTerms['mapping'] {
    return this.ownLogs.has(file) ? this.ownMapping : this.mapping;
  }

  private episodeTaker(file: string, reader: LogReader, crew?: GistCrew): Taker<EpisodeGist> {
    const { episodes } = this.mappingOf(file);
    const contents = this.contentsOf(file);
    return {
      ahead: crew && !episodes ? gistReader(crew, 'episodes') : undefined,
      read: (entry) => {
        const episode = this.typos.read(entry, episodeTypos(entry.value, episodes), () =>
          readEpisode(entry.value, episodes, file),
        );
        reader.doubtEpisode(entry);
        return episodeGist(episode);
      },
      take: (gist, number) => {
        contents.add(gist);
        const namesake = this.episodeIndex.find(gist.summary.id);
        if (namesake) this.repeated.add(namesake.number);
        const episode = this.episodeIndex.addEpisode(gist.summary, number);
        return { episode, previous: NO_ENTRY, count: 0 };
      },
      report: (problem) => {
        this.problems.push(problem);
        this.lostEpisode ??= problem;
      },
    };
  }

  private eventTaker(file: string, reader: LogReader, crew?: GistCrew): Taker<EventGist> {
    const mapping = this.mappingOf(file);
    const { events } = mapping;
    const isCounted = events !== undefined && events.fields.seq === undefined;
    const contents = this.contentsOf(file);
    const idPath = events?.fields.episode_id ?? 'episode_id';
    return {
      ahead: crew && !events ? gistReader(crew, 'events') : undefined,
      read: (entry) => {
        const typos = eventTypos(entry.value, mapping);
        const event = this.typos.read(entry, typos, () => reader.event(entry, mapping));
        return eventGist(event, events?.agents);
      },
      take: (gist, number) => {
        if (events) this.noteSeq(gist);
        const { episode, previous } = this.episodeIndex.addEvent(gist, number);
        contents.add(gist);
        this.losses.read(episode, events ? undefined : gist.seq);
        return { episode, previous, count: isCounted ? gist.seq : 0 };
      },
      report: (problem, text) => {
        this.problems.push(problem);
        this.losses.refused(problem, text, idPath.slice(idPath.lastIndexOf('.') + 1));
      },
    };
  }

  private endEvents(file: SourceFile, stated = 0): void {
    const held = knownEntryCount(file) ?? stated;
    if (held < stated) {
      const message = `it ends after ${held} of the ${stated} lines that the manifest states`;
      this.losses.cutOff({ code: 'line.invalid', file: file.path, message });
    }
    this.losses.endFile();
  }

  private noteSeq({ id, seq }: EventGist): void {
    const range = this.mappedSeqs.get(id) ?? { first: seq, last: seq, events: 0 };
    range.first = Math.min(range.first, seq);
    range.last = Math.max(range.last, seq);
    range.events += 1;
    this.mappedSeqs.set(id, range);
  }
}
