import type { SqlConnection } from './connection';
import { Precedence, type Level } from './precedence';

const PRIORITIES = ['visible', 'summary', 'background'] as const satisfies Level[];
export type Priority = (typeof PRIORITIES)[number];

type Job = () => Promise<unknown>;

/** What it takes to keep a page quick while slow work goes on in the same thread and database. */
export interface InteractiveHost {
  /** With its own connection, a running statement can pause for a more urgent one. */
  connections: Record<Exclude<Priority, 'visible'>, SqlConnection>;
  /** Waits about as long as a request takes to come up with its next statement. */
  gracePeriod(): Promise<void>;
  /** Lets the thread hear its messages. */
  yieldToMessages(): Promise<void>;
}

/**
 * Runs each connection's statements one at a time, the most urgent first. It sits beside the
 * connection, not in the page, so that statements which the core issues for itself wait too.
 */
export class Scheduler {
  private readonly queues: Record<Priority, Job[]> = { visible: [], summary: [], background: [] };
  private readonly requests: Record<Priority, number> = { visible: 0, summary: 0, background: 0 };
  private readonly busy = new Set<SqlConnection>();
  private readonly precedence = new Precedence(() => this.startNext());

  constructor(
    private readonly connection: SqlConnection,
    private readonly host?: InteractiveHost,
  ) {}

  /**
   * Serves one request. Less urgent work yields while the request is busy, and not merely while it
   * is open: it may be waiting for that work.
   */
  async attend<T>(
    priority: Priority,
    signal: AbortSignal,
    answer: (sql: SqlConnection) => Promise<T>,
  ): Promise<T> {
    const lane = this.lane(priority, signal);
    const turn = async (): Promise<void> => {
      await lane.turn?.();
      this.gracePeriod(priority);
    };
    this.requests[priority] += 1;
    this.gracePeriod(priority);
    try {
      return await answer({ ...lane, turn: lane.turn && turn });
    } finally {
      // One answer often brings the page's next question.
      this.gracePeriod(priority);
      this.requests[priority] -= 1;
    }
  }

  /** The connection as one request sees it. Aborting drops its waiting statements and stops a running one. */
  lane(priority: Priority, laneSignal?: AbortSignal): SqlConnection {
    const connection = this.connectionFor(priority);
    const turn = async (): Promise<void> => {
      await this.turnOf(priority, laneSignal);
      laneSignal?.throwIfAborted();
    };
    return {
      query: (sql, querySignal) => {
        const signal = eitherSignal(laneSignal, querySignal);
        const yieldToUrgent =
          connection === this.connection
            ? undefined
            : () => this.precedence.whenClear('summary', signal);
        return this.enqueue(priority, signal, () => connection.query(sql, signal, yieldToUrgent));
      },
      appendText: (table, rows) =>
        this.enqueue(priority, laneSignal, () => connection.appendText(table, rows)),
      loadParquet: (table, file, plan) => {
        if (!this.host) {
          return this.enqueue(priority, laneSignal, () =>
            connection.loadParquet(table, file, plan),
          );
        }
        // An interactive host loads each file on a connection of its own.
        const yieldToUrgent = (): Promise<void> => this.precedence.whenClear('loading');
        const loading = connection.loadParquet(table, file, { ...plan, yieldToUrgent });
        this.precedence.hold('loading', loading);
        return loading;
      },
      turn: (this.host ?? connection.turn) && turn,
      stash: connection.stash,
      shelf: connection.shelf,
      request: { priority, signal: laneSignal, withSignal: (other) => this.lane(priority, other) },
    };
  }

  /** For work that nobody asked for by itself, such as reading a large file from end to end. */
  yieldToUrgent(): Promise<void> {
    return this.turnOf('summary');
  }

  /** For a short read of a file, on which a request for something in view may be waiting. */
  async boost<T>(read: Promise<T>): Promise<T> {
    if (this.requests.visible === 0) return read;
    const reading = read.finally(() => this.gracePeriod('visible'));
    this.precedence.hold('visible', reading);
    return reading;
  }

  private async turnOf(priority: Priority, signal?: AbortSignal): Promise<void> {
    await (this.host ? this.host.yieldToMessages() : this.connection.turn?.());
    await this.precedence.whenClear(priority, signal);
  }

  private gracePeriod(priority: Priority): void {
    const isWorthIt = this.requests[priority] > 0 && priority !== 'background';
    if (this.host && isWorthIt) this.precedence.hold(priority, this.host.gracePeriod());
  }

  private enqueue<T>(
    priority: Priority,
    signal: AbortSignal | undefined,
    run: () => Promise<T>,
  ): Promise<T> {
    const connection = this.connectionFor(priority);
    const runInTurn = async (): Promise<T> => {
      this.busy.add(connection);
      try {
        signal?.throwIfAborted();
        return await run();
      } finally {
        this.busy.delete(connection);
        this.gracePeriod(priority);
      }
    };
    const ended = new Promise<T>((resolve, reject) => {
      this.queues[priority].push(() => runInTurn().then(resolve, reject));
    });
    this.precedence.hold(priority, ended);
    this.startNext();
    return ended;
  }

  private connectionFor(priority: Priority): SqlConnection {
    return priority === 'visible' || !this.host ? this.connection : this.host.connections[priority];
  }

  private startNext(): void {
    for (const priority of PRIORITIES) {
      const isFree = !this.busy.has(this.connectionFor(priority));
      if (isFree && this.precedence.isClear(priority)) void this.queues[priority].shift()?.();
    }
  }
}

function eitherSignal(first?: AbortSignal, second?: AbortSignal): AbortSignal | undefined {
  return first && second ? AbortSignal.any([first, second]) : (first ?? second);
}
