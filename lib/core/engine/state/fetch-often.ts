import { groupBy } from '../../collections';
import type { JsonObject } from '../../format/json';
import { rowId } from '../../format/values';
import type { SqlConnection } from '../../sql/connection';
import { isUnreadable } from '../../tables/load-table';
import { fetchRecords, type RecordRef } from '../../tables/rows';
import { TEXT } from '../../tables/scalar-types';
import { settle, type Snapshot } from './snapshot';
import { ROWS_NEEDED, type SnapshotTable } from './snapshot-table';
import { SMALL_TABLE_ROWS } from './table-loader';

/**
 * As `fetchRecords`, for work that asks again and again: batch after batch, or at each keystroke.
 * A large table is not scanned each time, but read through the engine's index and the rows it keeps.
 * Those are the snapshot's own objects, and must not be changed.
 */
export async function fetchOften(
  sql: SqlConnection,
  snapshot: Snapshot,
  refs: readonly RecordRef[],
): Promise<Map<string, JsonObject>> {
  snapshot.trim();
  const found = new Map<string, JsonObject>();
  for (const [name, wanted] of groupBy(refs, ({ table }) => table)) {
    const table = await largeTableKeyedByText(snapshot, name);
    const rows = table
      ? await throughEngine(snapshot, table, wanted)
      : await fetchRecords(sql, snapshot.store, snapshot.name, wanted);
    for (const [id, row] of rows) found.set(id, row);
  }
  return found;
}

/** With keys of any other type, the engine takes some for equal that are spelt differently. */
async function largeTableKeyedByText(
  snapshot: Snapshot,
  name: string,
): Promise<SnapshotTable | undefined> {
  if (!snapshot.has(name)) return undefined;
  const stored = await snapshot.store.get(name, snapshot.name);
  if (stored.rows <= SMALL_TABLE_ROWS || isUnreadable(stored)) return undefined;
  const table = await settle(snapshot, () => snapshot.table(name));
  const isText = stored.key.every((column) => table.schema.type(column.name) === TEXT);
  return isText && stored.key.length === 1 ? table : undefined;
}

function throughEngine(
  snapshot: Snapshot,
  table: SnapshotTable,
  refs: readonly RecordRef[],
): Promise<Map<string, JsonObject>> {
  const found = new Map<string, JsonObject>();
  let missing = refs;
  return settle(snapshot, () => {
    missing = missing.filter(({ table: name, key }) => {
      const row = table.peek(table.schema.idOf(key), key);
      if (row) found.set(rowId(name, key), row.values);
      return row === undefined;
    });
    if (missing.length > 0) throw ROWS_NEEDED;
    return found;
  });
}
