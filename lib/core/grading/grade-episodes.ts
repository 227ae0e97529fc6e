import { unique } from '../collections';
import { Fault } from '../engine/fault';
import { hasContracts, toolsByName } from '../engine/setting';
import { settleAll, Snapshot, type Job } from '../engine/state/snapshot';
import { InputError } from '../errors';
import { isJsonObject } from '../format/json';
import { describeSlips, slipsOf } from '../format/slips';
import { allowedOutcomes, type ExpectedState, type StateDiff, type Task } from '../format/task';
import { inBatches } from '../release/episode-batches';
import type { Release } from '../release/release';
import type { RecordRef } from '../tables/rows';
import { callDifferences } from './by-calls';
import { expectedRecords, stateDifferences } from './by-state';
import { forbiddenCalls, judgeOutcome } from './conduct';
import { readExpectedState } from './expected-files';
import type { Difference, Gradable, Grade } from './grade';
import { History } from './history';
import { whyUntrusted } from './task-trust';

export interface GradeOptions {
  /** Grades against these in place of the release's own tasks. */
  tasks?: readonly Task[] | undefined;
}

/** One grade for each episode, in order. A few queries fetch the rows of them all. */
export async function gradeEpisodes(
  release: Release,
  recorded: readonly Gradable[],
  { tasks }: GradeOptions = {},
): Promise<Grade[]> {
  return new Grader(release, tasks).grade(recorded);
}

export async function gradeEpisode(release: Release, one: Gradable, task: Task): Promise<Grade> {
  const episode = { ...one.episode, task_id: task.task_id };
  const [grade] = await gradeEpisodes(release, [{ ...one, episode }], { tasks: [task] });
  if (!grade) throw new Error('An episode got no grade.');
  return grade;
}

/** Grades the release's own episodes, holding the events of only two batches of them at a time. */
export async function* gradeInBatches(
  release: Release,
  options: GradeOptions = {},
): AsyncGenerator<Grade[]> {
  const log = await release.episodes();
  const grader = new Grader(release, options.tasks);
  const grade = async (ids: string[]): Promise<Grade[]> =>
    grader.grade(await log.read(release.tables.warehouse.sql, ids));
  // Two at once, so that one is computed while DuckDB fetches the other's rows.
  const underWay: Promise<Grade[]>[] = [];
  try {
    for (const summaries of inBatches(log.inOrder)) {
      const grades = grade(summaries.map(({ id }) => id));
      // A failure is thrown in its turn.
      grades.catch(() => undefined);
      underWay.push(grades);
      yield* underWay.splice(0, underWay.length - 1);
    }
    yield* underWay.splice(0);
  } finally {
    await Promise.allSettled(underWay);
  }
}

export async function gradeRelease(release: Release, options: GradeOptions = {}): Promise<Grade[]> {
  const grades: Grade[][] = [];
  for await (const batch of gradeInBatches(release, options)) grades.push(batch);
  return grades.flat();
}

/** By calls only where there is neither an expected state, nor a contract to work one out with. */
export function gradingMethod(release: Release, task: Task): Grade['method'] {
  if (!task.reference || hasExpectedState(task)) return 'state';
  const { calls } = task.reference;
  if (calls.length === 0) return hasContracts(release) ? 'state' : 'calls';
  const tools = calls.flatMap(({ tool }) => toolsByName(release).get(tool) ?? []);
  return tools.every(({ declared }) => declared) ? 'calls' : 'state';
}

export function hasExpectedState(task: Task): boolean {
  return [task, ...allowedOutcomes(task)].some(
    ({ expected_state }) => expected_state !== undefined,
  );
}

class Grader {
  private readonly states = new Map<ExpectedState | undefined, Promise<StateDiff>>();
  private readonly given: Map<string, Task> | undefined;

  constructor(
    private readonly release: Release,
    tasks: readonly Task[] | undefined,
  ) {
    this.given = tasks && new Map(tasks.toReversed().map((task) => [task.task_id, task]));
  }

  async grade(recorded: readonly Gradable[]): Promise<Grade[]> {
    const { given, release } = this;
    const planned: (Grade | Job<Grade>)[] = [];
    this.states.clear();
    for (const one of recorded) {
      const id = one.episode.task_id ?? '';
      planned.push(await this.plan(one, given ? given.get(id) : release.task(id)?.value));
    }
    const jobs = planned.filter((plan) => 'attempt' in plan);
    const graded = (await settleAll(jobs)).reverse();
    return planned.flatMap((plan) => ('attempt' in plan ? (graded.pop() ?? []) : plan));
  }

  /** The grade where it needs no rows, and otherwise the job that gives it. */
  private async plan(one: Gradable, task: Task | undefined): Promise<Grade | Job<Grade>> {
    const { episode, events } = one;
    if (!task) {
      const id = episode.task_id;
      return ungraded(one, id ? `There is no task "${id}".` : 'The episode names no task.');
    }
    const distrust = whyUntrusted(this.release, task);
    if (distrust !== undefined) return ungraded(one, distrust);
    if (slipsOf(episode).length > 0) {
      return ungraded(one, `The log cannot be trusted: ${describeSlips(slipsOf(episode))}.`);
    }
    const outcome = judgeOutcome(task, episode.outcome);
    const conduct = [...outcome.differences, ...forbiddenCalls(task, events)];
    if (gradingMethod(this.release, task) === 'calls') {
      const differences = callDifferences(this.release, task.reference?.calls ?? [], events);
      return graded(one, 'calls', [...differences, ...conduct]);
    }
    if (
      !hasExpectedState(task) &&
      outcome.candidates.length === 0 &&
      !task.reference &&
      !task.forbidden
    ) {
      return ungraded(one, 'The task has no expected state, allowed outcome or reference.');
    }

    try {
      const snapshot = Snapshot.of(this.release.tables, task.seed_snapshot);
      const stated = outcome.candidates.map((each) => each.expected_state ?? task.expected_state);
      const states: StateDiff[] = [];
      for (const state of unique(stated.length > 0 ? stated : [task.expected_state])) {
        states.push(typeof state === 'object' ? state : await this.read(state));
      }
      return { snapshot, group: task, attempt: () => gradeOnState(one, snapshot, states, conduct) };
    } catch (error) {
      if (error instanceof InputError) return ungraded(one, error.message);
      throw error;
    }
  }

  private read(state: ExpectedState | undefined): Promise<StateDiff> {
    const read = this.states.get(state) ?? readExpectedState(this.release, state);
    this.states.set(state, read);
    return read;
  }
}

function gradeOnState(
  one: Gradable,
  snapshot: Snapshot,
  states: readonly StateDiff[],
  conduct: readonly Difference[],
): Grade {
  try {
    const records = ([] as RecordRef[]).concat(...states.map(expectedRecords));
    const known = typeof one.history === 'object' ? one.history : undefined;
    const history =
      known?.snapshot === snapshot ? known : new History(snapshot, one.events, records);
    const rows = unique([...history.include(records), ...history.changed]);
    const [closest = []] = states
      .map((state) => stateDifferences(history, rows, state))
      .sort((left, right) => left.length - right.length);
    return graded(one, 'state', [...closest, ...conduct]);
  } catch (error) {
    if (error instanceof Fault) return ungraded(one, `It cannot be replayed: ${error.message}.`);
    throw error;
  }
}

function graded({ episode }: Gradable, method: Grade['method'], differences: Difference[]): Grade {
  const dbMatch = isJsonObject(episode.tau) ? episode.tau.db_match : undefined;
  return {
    episode_id: episode.episode_id,
    task_id: episode.task_id ?? null,
    passed: differences.length === 0,
    recorded: episode.passed ?? null,
    ...(typeof dbMatch === 'boolean' && { db_match: dbMatch }),
    method,
    differences,
  };
}

function ungraded(one: Gradable, reason: string): Grade {
  return { ...graded(one, 'state', []), passed: null, reason };
}
