import type { SqlConnection } from './connection';

/** In order of precedence. */
const PRIORITIES = ['visible', 'summary', 'background'] as const;
export type Priority = (typeof PRIORITIES)[number];

type Job = () => Promise<void>;

/**
 * Runs statements one at a time, the most urgent first. It sits beside the connection, not in the
 * page, so that statements which the core issues for itself wait their turn too.
 */
export class Scheduler {
  private readonly queues: Record<Priority, Job[]> = { visible: [], summary: [], background: [] };
  private readonly busy = new Set<SqlConnection>();

  /**
   * With a connection of its own, a background statement that has begun holds nothing up. A
   * release's invariant may run for a minute.
   */
  constructor(
    private readonly connection: SqlConnection,
    private readonly backgroundConnection = connection,
  ) {}

  /** The connection as one request sees it. Aborting drops its waiting statements and stops a running one. */
  lane(priority: Priority, laneSignal?: AbortSignal): SqlConnection {
    const connection = this.connectionFor(priority);
    return {
      query: (sql, querySignal) => {
        const signal = eitherSignal(laneSignal, querySignal);
        return this.enqueue(priority, signal, () => connection.query(sql, signal));
      },
      appendText: (table, rows) =>
        this.enqueue(priority, laneSignal, () => connection.appendText(table, rows)),
      loadParquet: (table, file, plan) =>
        this.enqueue(priority, laneSignal, () => connection.loadParquet(table, file, plan)),
      stash: connection.stash,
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
      this.startNext();
    });
  }

  private connectionFor(priority: Priority): SqlConnection {
    return priority === 'background' ? this.backgroundConnection : this.connection;
  }

  private startNext(): void {
    const priority = PRIORITIES.find((candidate) => this.queues[candidate].length > 0);
    if (priority === undefined) return;
    const connection = this.connectionFor(priority);
    if (this.busy.has(this.connection) || this.busy.has(connection)) return;
    this.busy.add(connection);
    void this.queues[priority]
      .shift()?.()
      .finally(() => {
        this.busy.delete(connection);
        this.startNext();
      });
  }
}

function eitherSignal(first?: AbortSignal, second?: AbortSignal): AbortSignal | undefined {
  return first && second ? AbortSignal.any([first, second]) : (first ?? second);
}
