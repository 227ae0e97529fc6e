import { memoize } from '../cache';
import { UNFINISHED } from '../format/ending';
import type { Episode, EpisodeEvent, RunError } from '../format/episode';
import { rewardPasses } from '../format/reward';
import type { Finish, StateDiff, Task } from '../format/task';
import { expectedStateOf } from '../grading/from-run';
import type { Gradable, Grade } from '../grading/grade';
import { gradeEpisode } from '../grading/grade-episodes';
import { whyBeyondCalls } from '../grading/stand-in';
import { agreedState, expectationOf, withWholeInserts } from './expected-state';
import type { RunResult } from './live-run';
import { referenceScript, type EnvironmentScript, type Runner } from './runner';

export interface FinishedEpisode {
  episode: Episode;
  events: EpisodeEvent[];
  grade: Grade;
}

export interface EpisodeHead {
  episodeId: string;
  agent?: string | undefined;
  outcome?: Finish | undefined;
  /** What stopped the run from outside. */
  error?: RunError | undefined;
}

/** Plays a list of calls into an ordinary, graded episode. Ask `runner.whyNotRunnable` first. */
export async function playScript(
  runner: Runner,
  script: Omit<EnvironmentScript, 'finish'> & EpisodeHead,
): Promise<FinishedEpisode> {
  const run = await runner.run({ ...script, finish: script.outcome ?? {} });
  return finishRun(runner, script.task, script, run);
}

/** The episode's `passed` is the environment's own verdict, where it gives one. */
export async function finishRun(
  runner: Runner,
  task: Task,
  { episodeId, agent, outcome, error }: EpisodeHead,
  { events, end_rows, start, failure, reward }: RunResult,
): Promise<FinishedEpisode> {
  const head: Episode = {
    episode_id: episodeId,
    task_id: task.task_id,
    ...(agent !== undefined && { agent }),
    ...(outcome && { outcome }),
    // So that it is not later taken for a log that states no outcomes.
    ...(!outcome && task.allowed_outcomes.length > 0 && { termination_reason: UNFINISHED }),
    ...(reward !== undefined && { reward, passed: rewardPasses(reward) }),
    ...(error && { error }),
    ...(failure !== undefined && { error: { kind: 'crash', message: failure } }),
  };
  const graded = await gradeRun(runner, task, { episode: head, events, start, reward });
  const passed = head.passed ?? graded.passed;
  // On the contracts, a later grade sees all that this one did, so it may take its place.
  const by = !runner.isExternal && { graded_by: 'waybill' as const };
  const grade = {
    ...graded,
    recorded: passed,
    ...by,
    ...(failure !== undefined && { reason: failure }),
  };
  return { episode: { ...head, passed, ...by, end_rows }, events, grade };
}

/** What second runs of a task's reference have shown, and the fields that they were made for. */
const steadinessOf = memoize<RunResult, [], { asked: Set<string>; agreed?: StateDiff | string }>(
  () => ({ asked: new Set() }),
);

/** Grades a run on the runner's environment, by its reference's end state where a task states none. */
export async function gradeRun(
  runner: Runner,
  task: Task,
  one: Gradable & Pick<RunResult, 'reward'>,
): Promise<Grade> {
  const { release } = runner;
  const expectation = one.episode.error ? {} : await expectationOf(runner, task);
  if (typeof expectation === 'string')
    return withoutVerdict(await gradeEpisode(release, one, task), expectation);
  if (!expectation.expected) return gradeEpisode(release, one, task);

  const start = new Map([...(expectation.start ?? []), ...(one.start ?? [])]);
  const { events: reference } = await runner.reference(task);
  const against = (state: StateDiff): Promise<Grade> => {
    const expected = withWholeInserts(state, reference, one.events);
    return gradeEpisode(release, { ...one, start, expected }, task);
  };
  const grade = await against(expectation.expected);
  const agreed = await steadyState(runner, task, expectation.expected, grade);
  const fair = typeof agreed === 'object' ? await against(agreed) : grade;

  // The reference's state is only a stand-in where the task's reward rests on something else.
  const beyond = fair.passed === null ? undefined : whyBeyondCalls(task, fair);
  if (beyond !== undefined && one.reward !== undefined) return byReward(fair, one.reward);
  if (typeof agreed === 'string') return withoutVerdict(grade, agreed);
  if (beyond === undefined || fair.recorded === fair.passed) return fair;
  return {
    ...withoutVerdict(fair, beyond),
    ...(fair.recorded !== null && { ungraded: 'disputed' }),
  };
}

function byReward(grade: Grade, reward: number): Grade {
  if (rewardPasses(reward)) return { ...grade, passed: true, differences: [] };
  if (!grade.passed) return grade;
  const reason = `It ends as its reference does, but the environment gives it a reward of ${reward}.`;
  return { ...withoutVerdict(grade, reason), ungraded: 'disputed' };
}

/** Before a field fails an episode, the reference is run again to see that it is no clock or random id. */
async function steadyState(
  runner: Runner,
  task: Task,
  expected: StateDiff,
  { differences }: Grade,
): Promise<StateDiff | string | undefined> {
  const fields = differences.flatMap(({ table, column }) => (table ? `${table}.${column}` : []));
  if (fields.length === 0) return undefined;
  const known = steadinessOf(await runner.reference(task));
  if (fields.every((field) => known.asked.has(field))) return known.agreed;
  const { events, start, failure } = await runner.run(referenceScript(task));
  if (failure !== undefined) return `Its reference could not be run. ${failure}`;
  for (const field of fields) known.asked.add(field);
  known.agreed = agreedState(expected, await expectedStateOf(runner.release, task, events, start));
  return known.agreed;
}

export function withoutVerdict(grade: Grade, reason: string): Grade {
  return { ...grade, passed: null, method: 'state', differences: [], ungraded: 'task', reason };
}
