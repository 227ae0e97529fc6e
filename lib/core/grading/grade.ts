import type { Episode, EpisodeEvent } from '../format/episode';
import type { Json } from '../format/json';
import type { Key } from '../format/values';
import type { History } from './history';

export type DifferenceKind =
  'missing' | 'extra' | 'wrong_value' | 'order_only' | 'outcome' | 'forbidden';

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
  /** The tool, for a forbidden call and in grading by calls. */
  tool?: string;
}

export interface Grade {
  episode_id: string;
  task_id: string | null;
  /** Null where the episode cannot be graded. */
  passed: boolean | null;
  /** Why it cannot. */
  reason?: string;
  /** The verdict that the environment recorded. */
  recorded: boolean | null;
  /** tau2-bench's own check of the database, which grading by calls stands in for. */
  db_match?: boolean;
  method: 'state' | 'calls';
  differences: Difference[];
}

/** What grading needs of an episode. A `RecordedEpisode` will do. */
export interface Gradable {
  episode: Episode;
  /** In `seq` order. */
  events: readonly EpisodeEvent[];
  /** Its changes, where they have been replayed already. */
  history?: History | string | undefined;
}

export function difference(kind: DifferenceKind, known: Partial<Difference>): Difference {
  const { table = null, key = null, column = null, seq = null, tool } = known;
  const { start = null, expected = null, actual = null } = known;
  const found: Difference = { kind, table, key, column, start, expected, actual, seq };
  if (tool !== undefined) found.tool = tool;
  return found;
}

/** Whether the grade contradicts the recorded check that it is comparable with. */
export function disagrees({ passed, recorded, db_match }: Grade): boolean {
  const stated = db_match ?? recorded;
  return passed !== null && stated !== null && passed !== stated;
}
