import { once } from '../cache';
import { getOrInsert, unique } from '../collections';
import { episodeJob, judgeInBatches } from '../engine/episode-jobs';
import { hasContracts, toolsByName } from '../engine/task-context';
import { typosOfTools } from '../engine/typos';
import { settleAll, Snapshot, type Job } from '../engine/state/snapshot';
import { InputError } from '../errors';
import { agentTaskId } from '../format/agent-task-id';
import { limitOf } from '../format/ending';
import { AGENT } from '../format/episode';
import { isPartial, recordedVerdict } from '../format/reward';
import { allowedOutcomes, type ExpectedState, type StateDiff, type Task } from '../format/task';
import type { Inspection } from '../release/context';
import type { Release } from '../release/release';
import { compareWrites } from './by-calls';
import { factsToTell, judgeFacts } from './communication';
import { forbiddenCalls, judgeOutcome, requiredCalls } from './conduct';
import {
  hasOnlyRows,
  showsCalls,
  isRecordOnly,
  NO_TASK,
  whyUnclassed,
  whyUnproven,
  whyUnseen,
  whyUnusable,
} from './evidence';
import { readExpectedState } from './expected-files';
import {
  difference,
  ranOnOtherTerms,
  type Difference,
  type Gradable,
  type Grade,
  type Ungraded,
} from './grade';
import { judgeState } from './judge-state';
import { asksTheSame, weighCalls } from './stand-in';
import { whyUntrusted } from './task-trust';
import { unfiredEvents } from './unfired-events';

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

export const GRADE_EPISODES = episodeJob('grade episodes', ({ release }, recorded) =>
  gradeEpisodes(release, recorded),
);

/** Grades the release's own episodes, holding the events of only a few batches of them at a time. */
export async function* gradeInBatches(
  inspection: Inspection,
  { tasks }: GradeOptions = {},
): AsyncGenerator<Grade[]> {
  const { inOrder } = await inspection.release.episodes();
  const grader = new Grader(inspection.release, tasks);
  const judges = {
    settingOf: () => null,
    alone: { width: 1, judge: (recorded: Gradable[]) => grader.grade(recorded) },
    inThreads: tasks ? undefined : GRADE_EPISODES,
  };
  for await (const [, grades] of judgeInBatches(inspection, inOrder, judges)) yield grades;
}

export async function gradeRelease(
  inspection: Inspection,
  options: GradeOptions = {},
): Promise<Grade[]> {
  const grades: Grade[][] = [];
  for await (const batch of gradeInBatches(inspection, options)) grades.push(batch);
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

export const ASKS_NOTHING = 'The task has no expected state, allowed outcome or reference.';

export function asksAnything(task: Task): boolean {
  const { reference, forbidden, allowed_outcomes: outcomes } = task;
  const hasRules = (reference ?? forbidden ?? task.required?.[0]) !== undefined;
  return hasRules || hasExpectedState(task) || outcomes.length + factsToTell(task).length > 0;
}

class Grader {
  private readonly states = new Map<ExpectedState | undefined, Promise<StateDiff>>();
  private readonly distrusts = new Map<Task, string | null>();
  private readonly given: Map<string, Task> | undefined;
  /** Without the draft: the tasks that the environment's own checks were about. */
  private readonly asOpened = once(async () =>
    this.release.draft.length === 0 ? this.release : this.release.withDraft([]),
  );

  constructor(
    private readonly release: Release,
    tasks: readonly Task[] | undefined,
  ) {
    this.given =
      tasks && new Map(tasks.toReversed().map((task) => [agentTaskId(task.task_id), task]));
  }

  async grade(recorded: readonly Gradable[]): Promise<Grade[]> {
    const { given, release } = this;
    const planned: (Grade | Job<Grade>)[] = [];
    this.states.clear();
    this.distrusts.clear();
    for (const one of recorded) {
      const id = one.episode.task_id ?? '';
      const task = given ? given.get(agentTaskId(id)) : release.task(id)?.value;
      const episode = task ? { ...one.episode, task_id: task.task_id } : one.episode;
      planned.push(await this.plan({ ...one, episode }, task));
    }
    const jobs = planned.filter((plan) => 'attempt' in plan);
    const graded = (await settleAll(jobs)).reverse();
    return planned.flatMap((plan) => ('attempt' in plan ? (graded.pop() ?? []) : plan));
  }

  /** The grade where it needs no rows, and otherwise the job that gives it. */
  private async plan(one: Gradable, task: Task | undefined): Promise<Grade | Job<Grade>> {
    const { release } = this;
    const unusable = whyUnusable(release, one, task);
    if (unusable) return ungraded(one, unusable);
    if (!task) {
      if (!this.given && isRecordOnly(release, one.episode)) return forTask(one, NO_TASK);
      const id = one.episode.task_id;
      return forTask(one, id ? `There is no task "${id}".` : 'The episode names no task.');
    }
    const distrust = getOrInsert(this.distrusts, task, () => whyUntrusted(release, task) ?? null);
    if (distrust !== null) return forTask(one, distrust);
    const misspelt = typosOfTools(release, one.events);
    if (misspelt !== undefined) {
      return forTask(one, `It calls a tool that cannot be trusted: ${misspelt}.`);
    }
    if (!asksAnything(task)) {
      return forTask(one, ASKS_NOTHING);
    }
    const method = one.expected ? 'state' : gradingMethod(release, task);
    const unseen = whyUnseen(release, one, method) ?? whyUnclassed(release, one, task);
    if (unseen) return ungraded(one, unseen, method);

    const outcome = judgeOutcome(task, one);
    const conduct = [...outcome.differences, ...forbiddenCalls(task, one.events)];
    if (showsCalls(task, one)) conduct.push(...requiredCalls(task, one.events));
    const conclude = (found: Difference[] | Ungraded): Grade =>
      Array.isArray(found)
        ? this.conclude(one, task, method, [...found, ...conduct])
        : ungraded(one, found);
    if (method === 'calls') {
      const writes = compareWrites(release, task, one.events);
      const grade = conclude(writes.differences);
      if (grade.passed === null) return grade;
      return weighCalls(
        task,
        grade,
        writes,
        !ranOnOtherTerms(grade) && (await this.isAsItWasRun(task)),
      );
    }

    try {
      const snapshot = Snapshot.startOf(release.tables, task);
      const stated = outcome.candidates.map((each) => each.expected_state ?? task.expected_state);
      const states: StateDiff[] = [];
      for (const state of unique(stated.length > 0 ? stated : [task.expected_state])) {
        states.push(one.expected ?? (typeof state === 'object' ? state : await this.read(state)));
      }
      const test = { release, task, snapshot, states };
      return { snapshot, group: task, attempt: () => conclude(judgeState(one, test)) };
    } catch (error) {
      if (error instanceof InputError) return forTask(one, error.message);
      throw error;
    }
  }

  /** Adds what the agent said, and what never happened to it, to the other differences. */
  private conclude(one: Gradable, task: Task, method: Grade['method'], found: Difference[]): Grade {
    const { episode, events, log } = one;
    const agents = this.release.mapping.events?.agents ?? [];
    const { untold, unclear } = judgeFacts(task, one, agents);
    // An untold fact fails only if the log records messages, or the environment failed the run too.
    const isHeard = (log?.hasWords ?? true) || episode.passed === false;
    const differences = isHeard ? [...found, ...untold] : found;
    const unproven =
      differences.length === 0 && (whyUnproven(one, task, untold.length > 0) ?? unclear);
    const grade = unproven ? ungraded(one, unproven, method) : graded(one, method, differences);
    if (task.events.length === 0 || hasOnlyRows(one)) return grade;

    const calls = events.filter(
      ({ type, actor }) => type === 'call' && (actor === AGENT || agents.includes(actor)),
    );
    const unfired = unfiredEvents(task, events, calls);
    return unfired.length === 0 ? grade : { ...grade, unfired_events: unfired };
  }

  /** The environment's check says nothing of a task that has been changed since. */
  private async isAsItWasRun(task: Task): Promise<boolean> {
    const item = this.release.task(task.task_id);
    const isEdited = item !== undefined && item.text !== (item.renamed ?? item.before);
    const original = isEdited ? (await this.asOpened()).task(task.task_id) : item;
    return asksTheSame(this.release, task, original?.value);
  }

  private read(state: ExpectedState | undefined): Promise<StateDiff> {
    return getOrInsert(this.states, state, () => readExpectedState(this.release, state));
  }
}

function graded({ episode }: Gradable, method: Grade['method'], differences: Difference[]): Grade {
  return {
    episode_id: episode.episode_id,
    task_id: episode.task_id ?? null,
    passed: differences.length === 0,
    // A shaped reward, such as 0.97, does not contradict a grade.
    recorded: isPartial(episode.reward) ? (episode.passed ?? null) : recordedVerdict(episode),
    ...(episode.graded_by && { graded_by: episode.graded_by }),
    ...(typeof episode.reward === 'number' && { reward: episode.reward }),
    ...(typeof episode.db_match === 'boolean' && { db_match: episode.db_match }),
    ...(episode.assertions && { assertions: episode.assertions }),
    ...(episode.task_differs && { task_differs: episode.task_differs }),
    method,
    differences,
  };
}

function ungraded(one: Gradable, why: Ungraded, method: Grade['method'] = 'state'): Grade {
  // Whatever else is unknown of it, a run that hit a limit has failed.
  if (limitOf(one.episode) !== undefined) return graded(one, method, [difference('outcome', {})]);
  return {
    ...graded(one, method, []),
    passed: null,
    recorded: recordedVerdict(one.episode),
    ...why,
  };
}

function forTask(one: Gradable, reason: string): Grade {
  return ungraded(one, { ungraded: 'task', reason });
}
