import { collectBytes, type Bytes } from '../../bytes';
import { own } from '../../collections';
import { memorySource } from '../../files/source';
import { openRelease, type Release } from '../../release/release';
import { yieldTurn, type SqlConnection } from '../../sql/connection';
import { Warehouse } from '../../tables/warehouse';
import type { Plan, PlannedTask } from '../plan/plan';
import { ReleaseWriter } from '../write/release-writer';

/** Few enough that the engine holds each of their tables whole. */
const TASKS_PER_STAGE = 400;
const TASKS_PER_TURN = 25;

/**
 * Plays tasks on small releases that hold only their own dossiers, in the layout of the real one.
 * The engine gives the same events there as on the whole, and memory does not grow with size.
 */
export class Stages {
  constructor(
    private readonly plan: Plan,
    private readonly sql: SqlConnection,
  ) {}

  /** Yields what `play` returns for each stage. */
  async *each(
    tasks: readonly number[],
    perStage: number,
    play: (release: Release, tasks: PlannedTask[]) => Promise<Bytes[]>,
  ): AsyncGenerator<Bytes> {
    const size = Math.min(perStage, TASKS_PER_STAGE);
    for (let start = 0; start < tasks.length; start += size) {
      const planned: PlannedTask[] = [];
      for (const index of tasks.slice(start, start + size)) {
        if (planned.push(this.plan.task(index)) % TASKS_PER_TURN === 0) await yieldTurn(this.sql);
      }
      const files = await this.filesFor(planned);
      const warehouse = new Warehouse(this.sql);
      yield* await openRelease(memorySource(this.plan.name, files), warehouse)
        .then((release) => play(release, planned))
        .finally(() => warehouse.dispose());
    }
  }

  private async filesFor(tasks: readonly PlannedTask[]): Promise<Record<string, Bytes>> {
    const files: Record<string, Bytes> = {};
    const writer = new ReleaseWriter(this.plan, {
      write: async (path, chunks) => {
        files[path] = await collectBytes(chunks);
      },
    });
    for (const table of this.plan.domain.tables) {
      const rows = own(this.plan.shared, table.name);
      await writer.table(table, rows ?? tasks.flatMap(({ scenario }) => scenario.rows(table.name)));
    }
    await writer.rules(this.plan.workshop.policies);
    await writer.finish();
    return files;
  }
}
