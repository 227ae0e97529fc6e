import { own } from '../collections';
import { frozenJson } from '../engine/frozen-json';
import { Replay, type ReplayedChange } from '../engine/replay';
import type { Snapshot } from '../engine/state/snapshot';
import { ROWS_NEEDED, SnapshotTable } from '../engine/state/snapshot-table';
import { TableSchema } from '../engine/state/table-schema';
import type { EpisodeEvent } from '../format/episode';
import type { JsonObject } from '../format/json';
import { rowId, type Key } from '../format/values';
import type { RecordRef } from '../tables/rows';

export interface RowChange extends ReplayedChange {
  seq: number;
  isScheduled: boolean;
}

/** One row through one episode. Each of its three states is null where it does not exist. */
export interface RowHistory {
  schema: TableSchema;
  key: Key;
  start: JsonObject | null;
  /** As the snapshot and the scheduled events alone would have left it. */
  baseline: JsonObject | null;
  end: JsonObject | null;
  changes: RowChange[];
}

/** What an episode did to each row that it changed, and to those in `alsoWanted`. */
export class History {
  private readonly byName = new Map<string, RowHistory>();
  private readonly tables = new Map<string, SnapshotTable>();

  /** Throws `ROWS_NEEDED` until the snapshot has fetched every row concerned. */
  constructor(
    private readonly snapshot: Snapshot,
    events: readonly EpisodeEvent[],
    alsoWanted: readonly RecordRef[] = [],
  ) {
    const start = this.startRows([...alsoWanted, ...events.flatMap(({ changes }) => changes)]);
    const actual = new Replay(start, snapshot.store.specs);
    const scheduled = new Replay(start, snapshot.store.specs);
    for (const { seq, type, changes } of events) {
      for (const written of changes) {
        const row = this.row(written);
        const change = { ...written, key: row.key };
        const replayed = actual.apply(change);
        const isScheduled = type === 'scheduled';
        row.changes.push({ ...replayed, seq, isScheduled });
        row.end = replayed.after.row;

        // An update of a row that the agent inserted must not bring that row into the baseline.
        const isAgentsRow = change.op === 'update' && !row.baseline && replayed.before.row !== null;
        if (isScheduled && !isAgentsRow) row.baseline = scheduled.apply(change).after.row;
      }
    }
  }

  get rows(): RowHistory[] {
    return [...this.byName.values()];
  }

  row(record: RecordRef): RowHistory {
    const row = this.byName.get(this.nameOf(record));
    if (!row) throw new Error(`${rowId(record.table, record.key)} was not asked for`);
    return row;
  }

  /** A log may name a table that the release lacks. That counts as one without rows. */
  table(name: string): SnapshotTable {
    let table = this.tables.get(name);
    if (!table) {
      table = this.snapshot.has(name) ? this.snapshot.table(name) : this.emptyTable(name);
      this.tables.set(name, table);
    }
    return table;
  }

  private emptyTable(name: string): SnapshotTable {
    const spec = this.snapshot.store.spec(name);
    const shape = { name, spec, columns: [], dated: new Set<string>(), isOpen: true };
    const table = new SnapshotTable(new TableSchema(shape));
    table.fillWhole([]);
    return table;
  }

  private nameOf({ table, key }: RecordRef): string {
    return `${table}\0${this.table(table).schema.idOf(key)}`;
  }

  private startRows(records: readonly RecordRef[]): Map<string, JsonObject> {
    const rows = new Map<string, JsonObject>();
    let isComplete = true;
    for (const record of records) {
      const name = this.nameOf(record);
      if (this.byName.has(name)) continue;
      const table = this.table(record.table);
      const { schema } = table;
      const row = table.peek(schema.idOf(record.key), record.key);
      isComplete &&= row !== undefined;
      const [key, start] = [
        row?.key ?? record.key,
        row ? (frozenJson(row.values) as JsonObject) : null,
      ];
      this.byName.set(name, { schema, key, start, baseline: start, end: start, changes: [] });
      if (start) rows.set(rowId(record.table, key), start);
    }
    if (!isComplete) throw ROWS_NEEDED;
    return rows;
  }
}

/** An insert or a delete writes every column. */
export function writesColumn({ change }: RowChange, column: string): boolean {
  return change.op !== 'update' || own(change.set, column) !== undefined;
}
