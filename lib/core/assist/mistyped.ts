import { Fault } from '../engine/fault';
import { settle, Snapshot } from '../engine/state/snapshot';
import type { Json } from '../format/json';
import type { Inspection } from '../inspect/context';
import { knownSnapshot } from './names';

export interface ColumnValue {
  table: string;
  column: string;
  value: Json;
}

/** For each value, why the engine could not write it to its column, or null where it could. */
export async function mistypedValues(
  { release }: Inspection,
  given: { snapshot: string; values: ColumnValue[] },
): Promise<(string | null)[]> {
  const snapshot = Snapshot.of(release.tables, knownSnapshot(release, given.snapshot));
  const problemOf = ({ table, column, value }: ColumnValue): string | null => {
    try {
      const { schema } = snapshot.table(table);
      if (column === schema.versionName) return `${column} is the version, which no change sets.`;
      const type = schema.type(column);
      return value === null || type.accept(value) !== undefined
        ? null
        : `${table}.${column} holds ${type.holds}.`;
    } catch (error) {
      // A table that is missing or unreadable has a finding of its own.
      if (error instanceof Fault) return null;
      throw error;
    }
  };
  return settle(snapshot, () => given.values.map(problemOf));
}
