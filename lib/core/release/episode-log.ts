import { batches } from '../collections';
import type { Problem } from '../errors';
import { lineProblem, parseObject, readEntries, type Entry } from '../files/entries';
import type { SourceFile } from '../files/source';
import type { Episode, EpisodeEvent } from '../format/episode';
import { readEpisode } from '../mapping/episodes';
import { finishOf, readEvent } from '../mapping/events';
import { LogReader } from '../mapping/log-reader';
import { findOwnLogs } from '../mapping/own-logs';
import { filesOfKind } from '../mapping/resolve';
import type { Mapping } from '../mapping/schema';
import type { Cell, SqlConnection } from '../sql/connection';
import { quoteText } from '../sql/quote';
import { createTextTable, INSERT_BATCH_ROWS } from '../tables/part';

const EPISODES_PER_QUERY = 1_000;
const EPISODE_COLUMNS = ['episode_id', 'file', 'line', 'json'];
const EVENT_COLUMNS = [...EPISODE_COLUMNS, 'seq'];

/** Enough of an episode for a list. */
export interface EpisodeSummary {
  id: string;
  taskId: string | null;
  agent: string | null;
  outcome: string | null;
  /** The verdict that the environment recorded. */
  passed: boolean | null;
  events: number;
  calls: number;
  writes: number;
  /** Calls that were neither applied, read nor replayed. */
  refusals: number;
  costUsd: number | null;
}

export interface Place {
  file: string;
  line: number;
}

export interface RecordedEpisode {
  episode: Episode;
  /** Absent where the episode is known only from its events. */
  place: Place | undefined;
  /** In `seq` order. */
  events: EpisodeEvent[];
  /** Where each of `events` is written. */
  eventPlaces: Place[];
}

/** Episodes and their events. The lines stay in DuckDB as text, and are parsed when asked for. */
export class EpisodeLog {
  readonly summaries = new Map<string, EpisodeSummary>();
  readonly problems: Problem[] = [];
  /** Has `episode_id`, `file`, `line` and `json`. */
  readonly episodesTable: string;
  /** Has `episode_id`, `file`, `line`, `json` and `seq`. */
  readonly eventsTable: string;
  private readonly reader = new LogReader((problem) => this.problems.push(problem));

  private constructor(
    sqlName: string,
    private readonly mapping: Mapping,
    private readonly ownLogs: ReadonlySet<string>,
  ) {
    this.episodesTable = `${sqlName}_episodes`;
    this.eventsTable = `${sqlName}_events`;
  }

  static async load(
    sql: SqlConnection,
    sqlName: string,
    files: readonly SourceFile[],
    mapping: Mapping,
  ): Promise<EpisodeLog> {
    const isMapped = (mapping.episodes ?? mapping.events) !== undefined;
    const log = new EpisodeLog(sqlName, mapping, isMapped ? await findOwnLogs(files) : new Set());
    await createTextTable(sql, log.episodesTable, EPISODE_COLUMNS);
    await createTextTable(sql, log.eventsTable, EVENT_COLUMNS);
    const [episodes, events] = [
      filesOfKind(files, mapping, 'episodes'),
      filesOfKind(files, mapping, 'events'),
    ];
    await log.insert(sql, log.episodesTable, episodes, (entry) => log.episodeRow(entry));
    await log.insert(sql, log.eventsTable, events, (entry) => log.eventRow(entry));
    await sql.query(`ALTER TABLE ${log.eventsTable} ALTER seq TYPE BIGINT`);
    return log;
  }

  /** The episodes with these ids, in that order. An id that is not in the log is left out. */
  async read(sql: SqlConnection, ids: readonly string[]): Promise<RecordedEpisode[]> {
    const found = new Map<string, RecordedEpisode>();
    for (const id of ids) {
      const summary = this.summaries.get(id);
      if (!summary) continue;
      const episode = { episode_id: id, task_id: summary.taskId };
      found.set(id, { episode, place: undefined, events: [], eventPlaces: [] });
    }

    for (const batch of batches([...found.keys()], EPISODES_PER_QUERY)) {
      const wanted = `episode_id IN (${batch.map(quoteText).join(', ')})`;
      const episodes = `SELECT ${EPISODE_COLUMNS.join(', ')} FROM ${this.episodesTable} WHERE ${wanted}`;
      for (const [id, file, line, json] of await sql.query(episodes)) {
        const recorded = found.get(id ?? '');
        if (!recorded) continue;
        const episode = readEpisode(
          parseObject(json ?? ''),
          this.mappingOf(file ?? '').episodes,
          file ?? '',
        );
        recorded.episode = { ...episode, task_id: episode.task_id ?? recorded.episode.task_id };
        recorded.place = { file: file ?? '', line: Number(line) };
      }
      for (const { event, place } of await this.selectEvents(sql, wanted)) {
        found.get(event.episode_id)?.events.push(event);
        found.get(event.episode_id)?.eventPlaces.push(place);
      }
    }
    for (const { episode, events } of found.values()) {
      numberSteps(events);
      const finish = events.map(finishOf).findLast((stated) => stated !== undefined);
      if (finish) episode.outcome ??= finish;
    }
    return [...found.values()];
  }

  /** The events whose row meets a condition, in `seq` order. */
  async selectEvents(
    sql: SqlConnection,
    where: string,
    limit?: number,
  ): Promise<{ event: EpisodeEvent; place: Place }[]> {
    const rows = await sql.query(
      `SELECT episode_id, file, line, json, seq FROM (
         SELECT rowid AS pos, * FROM ${this.eventsTable} WHERE ${where}
         ${limit === undefined ? '' : `LIMIT ${limit}`}
       ) ORDER BY seq, pos`,
    );
    return rows.map(([id, path, line, json, seq]) => {
      const file = path ?? '';
      const event = readEvent(
        parseObject(json ?? ''),
        this.mappingOf(file),
        () => Number(seq),
        file,
      );
      // Which run a line belongs to may have taken the lines before it to tell.
      event.episode_id = id ?? event.episode_id;
      return { event, place: { file, line: Number(line) } };
    });
  }

  private mappingOf(file: string): Pick<Mapping, 'episodes' | 'events' | 'tables'> {
    return this.ownLogs.has(file) ? { tables: this.mapping.tables } : this.mapping;
  }

  private async insert(
    sql: SqlConnection,
    table: string,
    files: readonly SourceFile[],
    toRow: (entry: Entry) => Cell[],
  ): Promise<void> {
    let rows: Cell[][] = [];
    for (const file of files) {
      for await (const entries of readEntries(file, (problem) => this.problems.push(problem))) {
        for (const entry of entries) {
          try {
            rows.push(toRow(entry));
          } catch (error) {
            this.problems.push(lineProblem(entry, error));
          }
        }
        if (rows.length >= INSERT_BATCH_ROWS) {
          await sql.appendText(table, rows);
          rows = [];
        }
      }
    }
    if (rows.length > 0) await sql.appendText(table, rows);
  }

  private episodeRow(entry: Entry): Cell[] {
    const { value, file, line, text } = entry;
    const { episodes, events } = this.mappingOf(file);
    const episode = readEpisode(value, episodes, file);
    if (episodes && !events) this.reader.doubtEpisode(entry);
    const id = episode.episode_id;
    if (this.summaries.has(id)) throw new Error(`the episode id "${id}" is used twice`);
    this.summaries.set(id, {
      ...emptySummary(id),
      taskId: episode.task_id ?? null,
      agent: episode.agent ?? null,
      outcome: episode.outcome?.outcome ?? null,
      passed: episode.passed ?? null,
      costUsd: episode.usage?.cost_usd ?? null,
    });
    return [id, file, String(line), text];
  }

  private eventRow(entry: Entry): Cell[] {
    const { file, line, text } = entry;
    const event = this.reader.event(entry, this.mappingOf(file));
    const summary = this.summaries.get(event.episode_id) ?? emptySummary(event.episode_id);
    this.summaries.set(summary.id, summary);
    if (typeof event.task_id === 'string') summary.taskId ??= event.task_id;
    summary.outcome ??= finishOf(event)?.outcome ?? null;
    summary.events += 1;
    if (event.type === 'call') {
      summary.calls += 1;
      if (event.outcome === 'applied') summary.writes += 1;
      else if (isRefusal(event.outcome)) summary.refusals += 1;
    }
    return [summary.id, file, String(line), text, String(event.seq)];
  }
}

export function isRefusal(outcome: string | null | undefined): boolean {
  return typeof outcome === 'string' && !['applied', 'read', 'replayed'].includes(outcome);
}

function emptySummary(id: string): EpisodeSummary {
  const counts = { events: 0, calls: 0, writes: 0, refusals: 0 };
  return { id, taskId: null, agent: null, outcome: null, passed: null, costUsd: null, ...counts };
}

/** Gives a step to events that state none, as the format counts them. */
function numberSteps(events: EpisodeEvent[]): void {
  let calls = 0;
  for (const event of events) {
    if (event.type === 'call') calls += 1;
    event.step ??= event.type === 'scheduled' ? calls + 1 : calls;
  }
}
