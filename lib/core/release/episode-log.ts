import type { Problem } from '../errors';
import type { SourceFile } from '../files/source';
import type { EpisodeEvent } from '../format/episode';
import { stringifyJson } from '../format/json';
import type { Mapping } from '../format/mapping';
import { findOwnLogs } from '../mapping/own-logs';
import { filesOfKind } from '../mapping/resolve';
import { yieldTurn, type SqlConnection } from '../sql/connection';
import type { Hire } from '../threads';
import {
  Assembly,
  episodeOf,
  eventOf,
  type AssemblyPlan,
  type LogPosition,
  type PackedEpisodes,
  type RecordedEpisode,
} from './log/assembly';
import { Census } from './log/census';
import { EntryIndex, knownEntryCount, type Ahead } from './log/entry-index';
import type { EpisodeSummary } from './log/episode-index';
import type { Reading } from './log/first-reading';
import {
  episodeGist,
  eventGist,
  gistReader,
  READ_GISTS,
  type EpisodeGist,
  type EventGist,
} from './log/gists';
import { NO_ENTRY } from './log/page';
import { scanEntries, type TextSearch } from './log/scan';
import { canSkim, skimEpisodes, skimEvents } from './log/skim';

export type { LogPosition, RecordedEpisode } from './log/assembly';
export { isRefusal, type EpisodeSummary } from './log/episode-index';

export interface PlacedEvent {
  event: EpisodeEvent;
  place: LogPosition;
}

export interface LogFiles {
  files: readonly SourceFile[];
  mapping: Mapping;
  /** By path, as the manifest has them. */
  statedRows: ReadonlyMap<string, number>;
}

/**
 * Whoever needs every episode may be the first to parse them, so that none is parsed twice. It is
 * given a log that has only been skimmed, to `pack` and to `confirm`.
 */
export type FirstReader = (skimmed: EpisodeLog) => Promise<void>;

/** Episodes and their events. The lines stay in their files, and are parsed when asked for. */
export class EpisodeLog {
  private readonly census: Census;
  private readonly episodeLines = new EntryIndex();
  private readonly eventLines = new EntryIndex();
  /** How many episodes have only been skimmed. */
  private unconfirmed = 0;
  private isCutOff = false;

  private constructor(
    /** Differs between any two logs of one warehouse. */
    readonly id: string,
    private readonly source: LogFiles,
    ownLogs: ReadonlySet<string>,
  ) {
    this.census = new Census(source.mapping, ownLogs);
  }

  static async load(
    sql: SqlConnection,
    id: string,
    source: LogFiles,
    { hire, firstReader }: { hire?: Hire | undefined; firstReader?: FirstReader | undefined },
  ): Promise<EpisodeLog> {
    const ownLogs = await findOwnLogs(source.files);
    if (firstReader && canSkim(source.mapping.events)) {
      const skimmed = new EpisodeLog(id, source, ownLogs);
      if (await skimmed.skim(sql, firstReader)) return skimmed;
    }
    const log = new EpisodeLog(id, source, ownLogs);
    await log.parse(sql, hire);
    return log;
  }

  get problems(): readonly Problem[] {
    return this.census.problems;
  }

  /** The size of its text. */
  get bytes(): number {
    return this.episodeLines.bytes + this.eventLines.bytes;
  }

  get summaries(): ReadonlyMap<string, EpisodeSummary> {
    return this.census.episodes.summaries;
  }

  get inOrder(): readonly EpisodeSummary[] {
    return this.census.episodes.listed;
  }

  /** The episode's index in `inOrder`, or -1. */
  positionOf(id: string): number {
    return this.census.episodes.find(id)?.number ?? -1;
  }

  ofTask(taskId: string | null): readonly EpisodeSummary[] {
    return this.census.episodes.ofTask(taskId);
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
    const assembly = new Assembly(plan.notes);
    await this.episodeLines.read(sql, lines, (one) => assembly.addLine(one, episodeOf(one, plan)));
    if (events.length > maxEvents) events.sort((left, right) => left - right).splice(maxEvents);
    await this.eventLines.read(sql, events, (one) => assembly.addEvent(one, eventOf(one, plan)));
    return assembly.finish(plan);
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

  /** Takes what parsing some skimmed episodes showed. */
  confirm({ summaries, mappedSeqs, terms }: Reading): void {
    const { census } = this;
    for (const summary of summaries) census.episodes.revise(summary);
    for (const [id, range] of mappedSeqs) census.mappedSeqs.set(id, range);
    census.addFacts(terms);
    this.unconfirmed -= summaries.length;
  }

  /** Whether a reading of some of its episodes was on the terms that the whole log sets. */
  bearsOut(terms: Reading['terms']): boolean {
    const final = this.plan([]).plan.terms;
    return stringifyJson({ ...final, ...terms }) === stringifyJson(final);
  }

  /** Two readings of one log put an episode together alike if this and their terms are the same. */
  basisOf(id: string): string {
    const listing = this.census.episodes.find(id);
    if (!listing) return '';
    const events = this.inOrder[listing.number]?.events;
    return JSON.stringify([this.census.noteOf(id, listing), listing.line === NO_ENTRY, events]);
  }

  /** The events whose JSON text meets a search, in the order of the files, some at a time. */
  async *scan(
    sql: SqlConnection,
    search: TextSearch,
    word?: string,
  ): AsyncGenerator<PlacedEvent[]> {
    const { plan } = this.plan([]);
    for await (const entries of scanEntries(sql, this.eventLines, search, word)) {
      yield entries.map((stored) => {
        const event = eventOf(stored, plan);
        event.episode_id = this.census.episodes.idAt(stored.episode);
        return { event, place: { file: stored.file, line: stored.line } };
      });
    }
  }

  /** With the numbers of the entries to read. */
  private plan(ids: readonly string[]): { plan: AssemblyPlan; lines: number[]; events: number[] } {
    const { census } = this;
    const notes: AssemblyPlan['notes'] = new Map();
    const [lines, events]: [number[], number[]] = [[], []];
    for (const id of ids) {
      const listing = census.episodes.find(id);
      if (!listing || notes.has(listing.number)) continue;
      notes.set(listing.number, census.noteOf(id, listing));
      this.episodeLines.follow(listing.line, lines);
      this.eventLines.follow(listing.lastEvent, events);
    }
    return { plan: census.plan(notes, this.unconfirmed > 0 ? 'none' : undefined), lines, events };
  }

  /** Says whether every line turned out to be as it was skimmed, with nothing to report. */
  private async skim(sql: SqlConnection, firstReader: FirstReader): Promise<boolean> {
    const { census } = this;
    await this.index(
      sql,
      (file) => skimEpisodes(file, census.mappingOf(file).episodes),
      (file) => skimEvents(file, census.mappingOf(file).events),
    );
    if (this.problems.length > 0 || this.isCutOff) return false;
    this.unconfirmed = this.inOrder.length;
    if (this.unconfirmed > 0) await firstReader(this);
    return this.unconfirmed === 0;
  }

  private async parse(sql: SqlConnection, hire: Hire | undefined): Promise<void> {
    const isOwn = (kind: 'episodes' | 'events', file: string): boolean =>
      !this.census.mappingOf(file)[kind];
    const bytes = (['episodes', 'events'] as const)
      .flatMap((kind) => this.filesOf(kind).filter(({ path }) => isOwn(kind, path)))
      .reduce((sum, { size }) => sum + size, 0);
    const crew = bytes > 0 ? hire?.(READ_GISTS, {}, bytes) : undefined;
    try {
      await this.index(
        sql,
        (file) => (crew && isOwn('episodes', file) ? gistReader(crew, 'episodes') : undefined),
        (file) => (crew && isOwn('events', file) ? gistReader(crew, 'events') : undefined),
      );
    } finally {
      await crew?.end();
    }
  }

  private async index(
    sql: SqlConnection,
    episodesAhead: (file: string) => Ahead<EpisodeGist> | undefined,
    eventsAhead: (file: string) => Ahead<EventGist> | undefined,
  ): Promise<void> {
    const { census } = this;
    for (const file of this.filesOf('episodes')) {
      await this.episodeLines.add(sql, file, {
        ahead: episodesAhead(file.path),
        read: (entry) => episodeGist(census.readEpisode(entry)),
        take: (gist, entry) => {
          const episode = census.addEpisode(file.path, gist, entry);
          return { episode, previous: NO_ENTRY, count: 0 };
        },
        report: (problem) => census.refuseEpisode(problem),
      });
    }
    for (const file of this.filesOf('events')) {
      const { events } = census.mappingOf(file.path);
      await this.eventLines.add(sql, file, {
        ahead: eventsAhead(file.path),
        read: (entry) => eventGist(census.readEvent(entry), events?.agents),
        take: (gist, entry) => census.addEvent(file.path, gist, entry),
        report: (problem, text) => census.refuseEvent(file.path, problem, text),
      });
      this.endEvents(file);
    }
  }

  private filesOf(kind: 'episodes' | 'events'): SourceFile[] {
    return filesOfKind(this.source.files, this.source.mapping, kind);
  }

  private endEvents(file: SourceFile): void {
    const stated = this.source.statedRows.get(file.path) ?? 0;
    const held = knownEntryCount(file) ?? stated;
    if (held < stated) {
      const message = `it ends after ${held} of the ${stated} lines that the manifest states`;
      this.census.losses.cutOff({ code: 'line.invalid', file: file.path, message });
      this.isCutOff = true;
    }
    this.census.losses.endFile();
  }
}
