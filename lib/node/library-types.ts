// The package's public types. They import nothing, so their declarations stand alone in `dist/`,
// and the compiler holds the core to them in `library.ts`.

/** Integers that a double cannot hold are `bigint`. Dates, times and decimals are strings. */
export type Json = null | boolean | number | bigint | string | Json[] | JsonObject;
export interface JsonObject {
  [name: string]: Json;
}

export type KeyPart = string | number | bigint | boolean;
export type Key = KeyPart | KeyPart[];
export type Version = number | bigint;

export interface Change {
  table: string;
  key: Key;
  op: 'insert' | 'update' | 'delete';
  set: JsonObject;
  previous_version?: Version | null;
  resulting_version?: Version | null;
}

/** Evaluation truth: of all this, only `result` is the agent's. */
export interface EpisodeEvent {
  episode_id: string;
  seq: number;
  step?: number | null;
  action_id?: string | null;
  type: 'call' | 'scheduled' | 'message';
  actor: string;
  tool?: string | null;
  args?: Json;
  outcome?: string | null;
  reason_code?: string | null;
  previous_version?: Version | null;
  resulting_version?: Version | null;
  changes: Change[];
  result?: Json;
  dropped?: boolean | null;
  text?: string | null;
  /** What is wrong, for the outcomes `invalid` and `error`. */
  message?: string;
}

export interface Finish {
  outcome: string;
  reason_code?: string | null;
  /** What the agent tells the user, usually as text. */
  answer?: Json;
}

export interface EpisodeRecord {
  episode_id: string;
  task_id?: string | null;
  agent?: string | null;
  outcome?: Finish | null;
  passed?: boolean | null;
  end_rows?: { table: string; key?: Key; row: JsonObject | null }[] | null;
}

export interface Recording {
  episode: EpisodeRecord;
  events: readonly EpisodeEvent[];
}

export interface Difference {
  kind:
    | 'missing'
    | 'extra'
    | 'wrong_value'
    | 'order_only'
    | 'outcome'
    | 'forbidden'
    | 'not_called'
    | 'not_told';
  table: string | null;
  key: Key | null;
  column: string | null;
  start: Json;
  expected: Json;
  actual: Json;
  seq: number | null;
  tool?: string;
  /** In words, the condition or the count of rows that is not met. */
  condition?: string;
}

export interface Grade {
  episode_id: string;
  task_id: string | null;
  /** Null, with a `reason`, where the episode cannot be graded. */
  passed: boolean | null;
  ungraded?: 'crashed' | 'events' | 'task' | 'disputed';
  reason?: string;
  recorded: boolean | null;
  reward?: number;
  db_match?: boolean;
  assertions?: { text: string; passed: boolean; reason?: string }[];
  task_differs?: string[];
  /** `recorded` is an earlier grade of Waybill's own. */
  graded_by?: 'waybill';
  method: 'state' | 'calls';
  differences: Difference[];
  /** The task's scheduled events that did not happen in this run. */
  unfired_events?: { index: number; step: number; tool?: string; calls: number }[];
  /** With `env`: the first call that was refused when replayed and not when recorded, or the reverse. */
  diverged?: { seq: number; tool: string; recorded: string; replayed: string };
}

/** All that an agent may be told of a task. */
export interface AgentView {
  task: {
    task_id: string;
    instruction: string;
    seed_snapshot: string;
    now?: string;
    policies: string[];
  };
  policies: { id: string; title: string; text: string }[];
  tools: { name: string; description: string; input_schema: JsonObject; writes: boolean }[];
}

/**
 * What the caller of a tool sees. `hint` says what is wrong with an `invalid` call. With `env`,
 * `isError` marks a refusal, and a result that is no object is `result.result`, and also `text`.
 */
export type Reply =
  | { interrupted: false; result: JsonObject; hint?: string; text?: string; isError?: boolean }
  | { interrupted: true };

export interface CallReport {
  reply: Reply;
  /** The scheduled changes that came first, and then the call. */
  events: EpisodeEvent[];
  /** The guard that rejected the call, and the values that it saw. */
  rejection?: {
    place: string;
    require: string;
    reason_code: string;
    values: { expression: string; value: Json }[];
  };
}

export interface Transition {
  action_id: string;
  previous_version: Version | null;
  resulting_version: Version | null;
  outcome: string;
  event: EpisodeEvent;
}

export interface Episode {
  readonly id: string;
  readonly events: readonly EpisodeEvent[];
  /** Only calls by the default actor, `agent`, count as steps. */
  call(tool: string, args?: object, actor?: string): Promise<CallReport>;
  /** Adds a message to the log. */
  say(text: string, actor?: string): Promise<EpisodeEvent>;
  /** Hears of each commit, until the function that it returns is called. */
  subscribe(subscriber: (transition: Transition) => unknown): () => void;
  /** Returns to the task's snapshot, as a new episode. */
  reset(episodeId?: string): void;
  /** Ends the episode and grades it. */
  finish(outcome?: Finish | string): Promise<Recording & { grade: Grade }>;
}

export interface OpenOptions {
  /** The path of a saved mapping. */
  map?: string;
  /** Runs the calls on your own code: a command that starts an MCP server, or a server's address. */
  env?: string;
  /** The SQLite file that holds that environment's state. */
  state?: string;
  /** How many seconds it may take to answer. */
  envTimeout?: number;
  /** Cancels what is being asked of it, and all later requests. */
  signal?: AbortSignal;
}

export interface Release {
  readonly name: string;
  readonly taskIds: readonly string[];
  /** The files and lines that could not be read. Those of the logs join them once they are graded. */
  readonly problems: readonly string[];
  agentView(taskId: string): AgentView;
  startEpisode(taskId: string, options?: { episodeId?: string; agent?: string }): Promise<Episode>;
  /** Grades the given episodes, or else the release's own. */
  grade(recordings?: readonly Recording[]): Promise<Grade[]>;
  /** Frees the database, and stops the environment. The release and its episodes cannot be used after it. */
  close(): Promise<void>;
}
