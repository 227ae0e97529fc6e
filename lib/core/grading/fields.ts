import { own } from '../collections';
import type { TableSchema } from '../engine/state/table-schema';
import type { Json, JsonObject } from '../format/json';
import type { StateDiff } from '../format/task';
import { sameValue } from '../tables/column-type';
import { writesColumn, type RowHistory } from './history';

export function valueIn(row: JsonObject | null, column: string): Json {
  return own(row ?? undefined, column) ?? null;
}

/** Whether two lists hold the same items, as many times each. */
export function sameItems(left: Json, right: Json, tokenOf: (item: Json) => string): boolean {
  if (!Array.isArray(left) || !Array.isArray(right) || left.length !== right.length) return false;
  const theirs = right.map(tokenOf).sort();
  return left
    .map(tokenOf)
    .sort()
    .every((token, index) => token === theirs[index]);
}

/** Which fields an expected state compares, and when it takes two values as equal. */
export class FieldRules {
  private readonly ignored: Set<string>;
  private readonly unordered: Set<string>;

  constructor({ ignore, unordered }: Pick<StateDiff, 'ignore' | 'unordered'>) {
    this.ignored = new Set(ignore);
    this.unordered = new Set(unordered);
  }

  comparesTable(table: string): boolean {
    return !this.ignored.has(table);
  }

  compares({ name, versionName }: TableSchema, column: string): boolean {
    return column !== versionName && !this.ignored.has(`${name}.${column}`);
  }

  equal(schema: TableSchema, column: string, left: Json, right: Json): boolean {
    if (sameValue(schema.type(column), left, right)) return true;
    return (
      this.unordered.has(`${schema.name}.${column}`) && this.reordered(schema, column, left, right)
    );
  }

  reordered(schema: TableSchema, column: string, left: Json, right: Json): boolean {
    return sameItems(left, right, (item) => schema.type(column).token([item]));
  }

  /** The field ends with the expected value, or had it until a scheduled change overwrote it. */
  holds(row: RowHistory, column: string, expected: Json): boolean {
    if (row.end?.[column] === expected) return true;
    const hasIt = (values: JsonObject | null): boolean =>
      values !== null && this.equal(row.schema, column, expected, valueIn(values, column));
    return (
      hasIt(row.end) ||
      !this.compares(row.schema, column) ||
      row.changes.some(
        (step) => step.isScheduled && writesColumn(step, column) && hasIt(step.before.row),
      )
    );
  }
}
