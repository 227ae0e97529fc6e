import type { Assertion, Episode, EpisodeEvent } from '../format/episode';
import type { Json } from '../format/json';
import type { StateDiff } from '../format/task';
import type { Key } from '../format/values';
import type { LogFacts } from '../release/log/contents';
import type { History, StartRows } from './history';
import type { UnfiredEvent } from './unfired-events';

export type DifferenceKind =
  | 'missing'
  | 'extra'
  | 'wrong_value'
  | 'order_only'
  | 'outcome'
  | 'forbidden'
  | 'not_called'
  | 'not_told';

export interface Difference {
  kind: DifferenceKind;
  table: string | null;
  /** Null also for an expected insert that names no key. */
  key: Key | null;
  /** Null where a whole row or call differs. In grading by calls, the name of the argument. */
  column: string | null;
  /** The value in the snapshot. For a whole row, each of these three is the row, or null. */
  start: Json;
  expected: Json;
  actual: Json;
  /** The event that wrote `actual`, or made the call. Null where none did. */
  seq: number | null;
  /** The tool, for a forbidden or required call and in grading by calls. */
  tool?: string;
  /**
   * In words, the condition that a field does not meet or, for a whole row, the counted change.
   * Where too few rows were changed, `actual` is their number.
   */
  condition?: string;
}

export interface Ungraded {
  /** `disputed`: grading by calls and the environment's own check disagree. */
  ungraded: 'crashed' | 'events' | 'task' | 'disputed';
  reason: string;
}

export interface Grade extends Partial<Ungraded> {
  episode_id: string;
  task_id: string | null;
  /** Null where the episode cannot be graded. */
  passed: boolean | null;
  /** The verdict that the environment recorded. */
  recorded: boolean | null;
  /** The recorded verdict is an earlier grade of Waybill's own. */
  graded_by?: 'waybill';
  reward?: number;
  /** The environment's own check of the database, which grading by calls stands in for. */
  db_match?: boolean;
  /** What the environment checked with its own code or a model. */
  assertions?: Assertion[];
  /** The parts of the task that were not the same when it ran. */
  task_differs?: string[];
  method: 'state' | 'calls';
  /** For a disputed episode, those that grading by calls found. */
  differences: Difference[];
  /** The task's scheduled events that did not happen in this run. They decide nothing. */
  unfired_events?: UnfiredEvent[];
  /** The first call that was refused when replayed and not when recorded, or the reverse. */
  diverged?: { seq: number; tool: string; recorded: string; replayed: string };
}

/** What grading needs of an episode. A `RecordedEpisode` will do. */
export interface Gradable {
  episode: Episode;
  /** In `seq` order. */
  events: readonly EpisodeEvent[];
  /** Absent for a run that Waybill made itself, of which nothing is unknown. */
  log?: LogFacts | undefined;
  /** Its changes, where they have been replayed already. */
  history?: History | string | undefined;
  start?: StartRows | undefined;
  /** For a task that states none: the expected state that running its reference gave. */
  expected?: StateDiff | undefined;
}

export function difference(kind: DifferenceKind, known: Partial<Difference>): Difference {
  const { table = null, key = null, column = null, seq = null, tool } = known;
  const { start = null, expected = null, actual = null } = known;
  const found: Difference = { kind, table, key, column, start, expected, actual, seq };
  if (tool !== undefined) found.tool = tool;
  return found;
}

/** Then what the environment recorded is about another task, and not only another wording. */
export function ranOnOtherTerms({ task_differs: parts = [] }: Grade): boolean {
  return parts.some((part) => part !== 'instruction');
}

/** Failed by Waybill's grade, or by a recorded verdict that may rest on more than Waybill sees. */
export function hasFailed({
  passed,
  recorded,
  method,
  ungraded,
  graded_by,
}: Grade): boolean | null {
  if (passed !== null) return !passed || (method === 'state' && recorded === false && !graded_by);
  return recorded === null || ungraded === 'crashed' ? null : !recorded;
}

/** Whether the grade contradicts the recorded check that it is comparable with. */
export function disagrees({ passed, ungraded, recorded, db_match }: Grade): boolean {
  const stated = recorded ?? db_match ?? null;
  return passed === null ? ungraded === 'disputed' : stated !== null && passed !== stated;
}
