import { groupBy } from '../../collections';
import type { JsonObject } from '../../format/json';
import { rowId } from '../../format/values';
import { fetchRecords, type RecordRef } from '../../tables/rows';
import type { CheckContext } from '../context';
import { hasSnapshot, type TaskSubject } from './subject';

export type RowFinder = (subject: TaskSubject, record: RecordRef) => JsonObject | undefined;

/** Fetches the rows that many tasks ask for, each from its own snapshot, in a few queries. */
export async function findRows(
  { release, sql }: CheckContext,
  subjects: readonly TaskSubject[],
  wantedBy: (subject: TaskSubject) => readonly RecordRef[],
): Promise<RowFinder> {
  const placed = subjects.filter(({ task }) => hasSnapshot(release, task));
  const bySnapshot = new Map<string, Map<string, JsonObject>>();
  for (const [snapshot, group] of groupBy(placed, ({ task }) => task.seed_snapshot)) {
    bySnapshot.set(
      snapshot,
      await fetchRecords(sql, release.tables, snapshot, group.flatMap(wantedBy)),
    );
  }
  return ({ task }, { table, key }) => bySnapshot.get(task.seed_snapshot)?.get(rowId(table, key));
}
