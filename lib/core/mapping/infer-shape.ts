import { isJsonObject, type Json } from '../format/json';
import type { ChangeShape } from '../format/mapping';
import type { Column } from '../tables/column';
import type { TableStore } from '../tables/table-store';
import { isFromTo } from './change-values';

export type ColumnsByTable = ReadonlyMap<string, readonly Column[]>;

export async function columnsByTable(tables: TableStore): Promise<ColumnsByTable> {
  const columns = new Map<string, Column[]>();
  for (const name of tables.names) {
    columns.set(name, (await tables.get(name, tables.snapshotsOf(name)[0])).columns);
  }
  return columns;
}

/**
 * How some changes write a column's value. A pair, or a from and a to, may be the value itself
 * (two tags, a range of dates), so it counts only under a column that holds no such values.
 */
export function inferChangeShape(changes: readonly Json[], columns: ColumnsByTable): ChangeShape {
  const all = [...columns.values()].flat();
  const nested = new Set(all.filter(({ kind }) => kind === 'json').map(({ name }) => name));
  const scalar = new Set(
    all.filter(({ kind }) => kind !== 'json' && kind !== 'empty').map(({ name }) => name),
  );
  const found = new Set<ChangeShape>();

  const visit = (value: Json, path: string): void => {
    const name = path.slice(path.lastIndexOf('.') + 1);
    if (nested.has(name) && !columns.has(name)) {
      // Only a change of a list or an object has one on each side.
      const sides = isFromTo(value) ? Object.values(value) : [];
      if (sides.length === 2 && sides.every((side) => typeof side === 'object')) {
        found.add('from-to');
      }
      return;
    }
    if (isFromTo(value) && (Object.keys(value).length === 2 || scalar.has(name))) {
      found.add('from-to');
    } else if (Array.isArray(value)) {
      const isPair = value.length === 2 && !value.some(isJsonObject);
      if (isPair && scalar.has(name) && !/^(key|id)$/.test(name)) found.add('pairs');
      for (const item of value) visit(item, '');
    } else if (isJsonObject(value)) {
      for (const [member, held] of Object.entries(value)) visit(held, member);
    }
  };
  for (const change of changes) visit(change, '');

  if (found.has('from-to')) return 'from-to';
  return found.has('pairs') || holdsOnlyPairs(changes, nested) ? 'pairs' : 'values';
}

/** For a log whose columns no table shows. */
function holdsOnlyPairs(changes: readonly Json[], nested: ReadonlySet<string>): boolean {
  const members = changes.filter(isJsonObject).flatMap((change) => Object.entries(change));
  const isPair = ([name, value]: [string, Json]): boolean =>
    Array.isArray(value) &&
    value.length === 2 &&
    (nested.has(name) ? value.every(Array.isArray) : !value.every(isJsonObject));
  return members.length > 0 && members.every(isPair);
}
