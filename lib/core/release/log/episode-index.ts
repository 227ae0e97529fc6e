import { groupBy } from '../../collections';
import { agentTaskId } from '../../format/agent-task-id';
import type { Episode } from '../../format/episode';
import { recordedVerdict } from '../../format/reward';
import { usageOf } from '../../mapping/usage';
import { NO_ENTRY } from './page';

export interface EpisodeSummary {
  id: string;
  taskId: string | null;
  agent: string | null;
  outcome: string | null;
  /** The verdict that the environment recorded. */
  passed: boolean | null;
  reward: number | null;
  trial: number | null;
  events: number;
  calls: number;
  writes: number;
  /** Calls that were neither applied, read nor replayed. */
  refusals: number;
  costUsd: number | null;
}

/** What an event adds to its episode's summary. */
export interface CountedEvent {
  /** Its episode's. */
  id: string;
  taskId: string | null;
  /** The outcome of a call, which is null where it states none. False for any other event. */
  call: string | null | false;
  /** The outcome that the agent declares in it. */
  finish: string | null;
}

export interface Listing {
  number: number;
  taskId: string | null;
  /** The number of its own entry, and of its last event's. */
  line: number;
  lastEvent: number;
}

/** The episodes of a log, numbered as they first appear. */
export class EpisodeIndex {
  readonly summaries = new Map<string, EpisodeSummary>();
  readonly listed: EpisodeSummary[] = [];
  private readonly numbers = new Map<string, number>();
  private readonly names = new Map<string, string>();
  private readonly lines: number[] = [];
  private readonly lastEvents: number[] = [];
  private byTask: Map<string | null, EpisodeSummary[]> | undefined;

  find(id: string): Listing | undefined {
    const number = this.numbers.get(id);
    if (number === undefined) return undefined;
    return {
      number,
      taskId: this.listed[number]?.taskId ?? null,
      line: this.lines[number] ?? NO_ENTRY,
      lastEvent: this.lastEvents[number] ?? NO_ENTRY,
    };
  }

  /** Only for a log that has been read to its end: until then, an event may still name the task. */
  ofTask(taskId: string | null): readonly EpisodeSummary[] {
    this.byTask ??= groupBy(this.listed, ({ taskId: id }) => id && agentTaskId(id));
    return this.byTask.get(taskId && agentTaskId(taskId)) ?? [];
  }

  idAt(number: number): string {
    return this.listed[number]?.id ?? '';
  }

  /** Gives the episode's number. */
  addEpisode(summary: EpisodeSummary, entry: number): number {
    const { id } = summary;
    if (this.numbers.has(id)) throw new Error(`the episode id "${id}" is used twice`);
    return this.enrol(summary, entry);
  }

  /** Gives the number of the event's episode, the entry of its event before this one, and how many it now has. */
  addEvent(event: CountedEvent, entry: number): Record<'episode' | 'previous' | 'events', number> {
    const { id } = event;
    const episode = this.numbers.get(id) ?? this.enrol(summaryOf({ episode_id: id }), NO_ENTRY);
    const previous = this.lastEvents[episode] ?? NO_ENTRY;
    this.lastEvents[episode] = entry;
    const summary = this.listed[episode];
    if (summary) countEvent(summary, event);
    return { episode, previous, events: summary?.events ?? 0 };
  }

  /** Puts what reading an episode showed in place of what skimming it did. */
  revise(summary: EpisodeSummary): void {
    const known = this.summaries.get(summary.id);
    if (known) Object.assign(known, this.withSharedNames(summary), { id: known.id });
  }

  /** One copy of a name that many episodes have. */
  private shared(name: string | null): string | null {
    if (name === null) return null;
    if (!this.names.has(name)) this.names.set(name, name);
    return this.names.get(name) ?? name;
  }

  private withSharedNames(summary: EpisodeSummary): EpisodeSummary {
    summary.taskId = this.shared(summary.taskId);
    summary.agent = this.shared(summary.agent);
    summary.outcome = this.shared(summary.outcome);
    return summary;
  }

  private enrol(summary: EpisodeSummary, line: number): number {
    const number = this.listed.length;
    this.summaries.set(summary.id, this.withSharedNames(summary));
    this.numbers.set(summary.id, number);
    this.listed.push(summary);
    this.lines.push(line);
    this.lastEvents.push(NO_ENTRY);
    return number;
  }
}

export function isRefusal(outcome: string | null | undefined): boolean {
  if (typeof outcome !== 'string') return false;
  return outcome !== 'applied' && outcome !== 'read' && outcome !== 'replayed';
}

export function summaryOf(episode: Episode): EpisodeSummary {
  return {
    id: episode.episode_id,
    taskId: episode.task_id ?? null,
    agent: episode.agent ?? null,
    outcome: episode.outcome?.outcome ?? null,
    passed: recordedVerdict(episode),
    reward: episode.reward ?? null,
    trial: episode.trial ?? null,
    costUsd: usageOf(episode).costUsd,
    events: 0,
    calls: 0,
    writes: 0,
    refusals: 0,
  };
}

function countEvent(summary: EpisodeSummary, { taskId, call, finish }: CountedEvent): void {
  summary.taskId ??= taskId;
  summary.outcome ??= finish;
  summary.events += 1;
  if (call === false) return;
  summary.calls += 1;
  if (call === 'applied') summary.writes += 1;
  else if (isRefusal(call)) summary.refusals += 1;
}
