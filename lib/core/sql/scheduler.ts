import type { SqlConnection } from './connection';

/** In order of precedence. */
const PRIORITIES = ['visible', 'summary', 'background'] as const;
export type Priority = (typeof PRIORITIES)[number];

/**
 * Runs statements one at a time, the most urgent first. It sits beside the connection, not in the
 * page, so that statements which the core issues for itself wait their turn too.
 */
export class Scheduler {
  private readonly queues: Record<Priority, (() => Promise<void>)[]> = {
    visible: [],
    summary: [],
    background: [],
  };
  private draining = false;

  constructor(private readonly connection: SqlConnection) {}

  /** The connection as one request sees it. Aborting drops its waiting statements and stops a running one. */
  lane(priority: Priority, laneSignal?: AbortSignal): SqlConnection {
    const { connection } = this;
    return {
      query: (sql, querySignal) => {
        const signal = eitherSignal(laneSignal, querySignal);
        return this.enqueue(priority, signal, () => connection.query(sql, signal));
      },
      appendText: (table, rows) =>
        this.enqueue(priority, laneSignal, () => connection.appendText(table, rows)),
      loadParquet: (table, file, plan) =>
        this.enqueue(priority, laneSignal, () => connection.loadParquet(table, file, plan)),
    };
  }

  private enqueue<T>(
    priority: Priority,
    signal: AbortSignal | undefined,
    run: () => Promise<T>,
  ): Promise<T> {
    const runUnlessAborted = async (): Promise<T> => {
      signal?.throwIfAborted();
      return run();
    };
    return new Promise<T>((resolve, reject) => {
      this.queues[priority].push(() => runUnlessAborted().then(resolve, reject));
      void this.drain();
    });
  }

  private async drain(): Promise<void> {
    if (this.draining) return;
    this.draining = true;
    for (let job = this.nextJob(); job; job = this.nextJob()) await job();
    this.draining = false;
  }

  private nextJob(): (() => Promise<void>) | undefined {
    return PRIORITIES.map((priority) => this.queues[priority])
      .find((queue) => queue.length > 0)
      ?.shift();
  }
}

function eitherSignal(first?: AbortSignal, second?: AbortSignal): AbortSignal | undefined {
  return first && second ? AbortSignal.any([first, second]) : (first ?? second);
}
