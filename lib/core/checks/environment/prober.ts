import { getOrInsert, own, unique } from '../../collections';
import { referenceLines } from '../../engine/scripts';
import type { State } from '../../environment/environment';
import type { RunResult } from '../../environment/live-run';
import type { FindingCode } from '../../format/catalogue';
import type { EventChange } from '../../format/change';
import type { EpisodeEvent } from '../../format/episode';
import { isJsonObject, stringifyJson, type Json, type JsonObject } from '../../format/json';
import { shorten } from '../../format/shown';
import { taskLabel, type Task } from '../../format/task';
import { keyLabel } from '../../format/values';
import { listFirst } from '../../words';
import type { CheckContext } from '../context';
import type { Place, ShownEpisode } from '../finding';
import { MAX_EXAMPLES, rawFinding, type CheckResult } from '../results';

const MAX_SHORTENINGS = 12;
const CALL_WIDTH = 200;
const EPISODE_ID = 'probe';

export interface CallLine {
  tool: string;
  args: JsonObject;
  actor?: string;
}

/** Calls on a task. The last ones matter, and those before may be left out. */
export interface Trial {
  task: Task;
  before: readonly CallLine[];
  last: readonly CallLine[];
}

export interface Played extends Trial {
  run: RunResult;
  /** One for each call, unless the environment failed. */
  calls: EpisodeEvent[];
}

/** Says what is wrong, if the run shows it. */
export type Symptom = (played: Played) => string | undefined | Promise<string | undefined>;

interface Evidence {
  code: FindingCode;
  subject: string;
  message: string;
  played: Played;
  /** With it, the episode can be shortened. */
  symptom?: Symptom | undefined;
}

export function callLines(task: Task): CallLine[] {
  return referenceLines(task) as CallLine[];
}

export function playedOf(trial: Trial, run: RunResult): Played {
  return { ...trial, run, calls: run.events.filter(({ type }) => type === 'call') };
}

/** The run as far as its call number `index`, which is then the one that matters. */
export function through(played: Played, index: number): Played {
  const lines = [...played.before, ...played.last];
  const { task, run, calls } = played;
  const events = run.events.filter(({ seq }) => seq <= (calls[index]?.seq ?? 0));
  const trial = { task, before: lines.slice(0, index), last: lines.slice(index, index + 1) };
  return playedOf(trial, { ...run, events, failure: undefined });
}

export function argumentOf({ args }: EpisodeEvent, name: string): Json {
  return (isJsonObject(args) ? own(args, name) : undefined) ?? null;
}

export function messageOfCall(call: EpisodeEvent | undefined): string {
  return typeof call?.message === 'string' ? call.message : '';
}

/** Reads can mostly be left out later, so writes count first. */
export function byLength(left: Played, right: Played): number {
  const writes = ({ calls }: Played): number =>
    calls.filter(({ changes }) => changes.length > 0).length;
  return writes(left) - writes(right) || left.calls.length - right.calls.length;
}

export function listed(names: readonly string[]): string {
  return listFirst(unique(names), MAX_EXAMPLES);
}

/** Such as `orders/O-1 (status, paid_cents)`. */
export function describeChanges(changes: readonly EventChange[]): string {
  return listed(
    changes.map(({ table, key, op, set }) => {
      const how = op === 'update' ? listed(Object.keys(set)) || 'its version' : op;
      return `${table}/${keyLabel(key)} (${how})`;
    }),
  );
}

/** Plays calls on the environment, and keeps the shortest evidence for each code and subject. */
export class Prober {
  /** Each sees every run that ended well. */
  readonly watchers: ((played: Played) => void | Promise<void>)[] = [];
  private readonly evidence = new Map<string, Evidence>();
  private readonly references = new Set<Task>();

  constructor(readonly context: CheckContext) {}

  /** The same run as the tasks' checks get. */
  async reference(task: Task): Promise<Played> {
    const run = await this.context.runner.reference(task, { withReward: true });
    const played = playedOf({ task, before: [], last: callLines(task) }, run);
    if (!this.references.has(task)) await this.watch(played);
    this.references.add(task);
    return played;
  }

  async play(trial: Trial): Promise<Played> {
    const played = await this.run(trial);
    await this.watch(played);
    return played;
  }

  stateAfterReset(line: JsonObject): Promise<State> {
    const { runner } = this.context;
    return runner.exclusive(async (environment) => {
      await environment.reset(line, runner.signal);
      return environment.state(runner.signal);
    });
  }

  add(evidence: Evidence): void {
    const id = `${evidence.code} ${evidence.subject}`;
    const known = getOrInsert(this.evidence, id, () => evidence);
    if (byLength(evidence.played, known.played) < 0) this.evidence.set(id, evidence);
  }

  /** Adds the evidence, if the run shows the symptom. */
  async examine(
    code: FindingCode,
    subject: string,
    played: Played,
    symptom: Symptom,
  ): Promise<boolean> {
    const message = played.run.failure === undefined ? await symptom(played) : undefined;
    if (message !== undefined) this.add({ code, subject, message, played, symptom });
    return message !== undefined;
  }

  has(code: FindingCode, subject: string): boolean {
    return this.evidence.has(`${code} ${subject}`);
  }

  /** Shortening plays more calls, which tells nothing where a reset leaks. */
  async findings({ shorten }: { shorten: boolean }): Promise<CheckResult[]> {
    const results: CheckResult[] = [];
    for (const evidence of [...this.evidence.values()])
      results.push(this.findingOf(shorten ? await this.shortened(evidence) : evidence));
    return results;
  }

  private async run(trial: Trial): Promise<Played> {
    const { task, before, last } = trial;
    await this.context.pause();
    const script = { task, episodeId: EPISODE_ID, lines: [...before, ...last] };
    return playedOf(trial, await this.context.runner.run(script));
  }

  private async watch(played: Played): Promise<void> {
    const { length } = played.calls;
    // What came before a crash still happened.
    const sound = played.run.failure === undefined ? played : through(played, length - 2);
    for (const watcher of length > 0 ? this.watchers : []) await watcher(sound);
  }

  private async shortened(evidence: Evidence): Promise<Evidence> {
    const { symptom } = evidence;
    let best = evidence;
    let tries = 0;
    const keeps = async (before: readonly CallLine[]): Promise<void> => {
      if (!symptom || before.length === best.played.before.length) return;
      if ((tries += 1) > MAX_SHORTENINGS) return;
      const played = await this.run({ ...best.played, before });
      const message = played.run.failure === undefined ? await symptom(played) : undefined;
      if (message !== undefined) best = { ...best, played, message };
    };
    await keeps([]);
    const { before, calls } = best.played;
    await keeps(before.filter((_, index) => calls[index]?.changes.length));
    for (let index = best.played.before.length - 1; index >= 0; index -= 1)
      await keeps(best.played.before.toSpliced(index, 1));
    return best;
  }

  private findingOf({ code, subject, message, played }: Evidence): CheckResult {
    const { task_id } = played.task;
    const isTool = this.context.release.tools.some(({ value }) => value.name === subject);
    const place: Place = isTool ? { kind: 'tool', id: subject } : { kind: 'task', id: task_id };
    const events = played.run.events.map((event) => ({
      ...event,
      episode_id: EPISODE_ID,
      action_id: `${EPISODE_ID}/${event.seq}`,
    }));
    const examples = events.slice(-MAX_EXAMPLES).map((event) => ({
      text: `${taskLabel(task_id)}, event ${event.seq}: ${describeEvent(event)}`,
    }));
    const finding = rawFinding(code, { subject, place }, message, { examples });
    return { ...finding, episode: shownEpisode(played.task, events) };
  }
}

export function shownEpisode({ task_id }: Task, events: EpisodeEvent[] = []): ShownEpisode {
  return { episode: { episode_id: EPISODE_ID, task_id, agent: 'waybill check' }, events };
}

function describeEvent({ type, actor, tool, args, outcome, changes }: EpisodeEvent): string {
  if (type !== 'call') return `${actor} changes ${describeChanges(changes)}`;
  const given = shorten(stringifyJson(args, { spaced: true }), CALL_WIDTH);
  return `${tool ?? ''} ${given} ends in ${outcome ?? ''}`;
}
