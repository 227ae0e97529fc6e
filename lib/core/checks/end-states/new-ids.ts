import { Cache, memoize } from '../../cache';
import { getOrInsert } from '../../collections';
import { GENERATED_ID, ID_DIGITS, isGeneratedId } from '../../engine/call/generated-ids';
import type { Invariant } from '../../format/manifest';
import { testsEachRowAlone, useOf } from '../../query/column-use';
import { mentions } from '../../query/sql-text';
import { accessOf } from '../../release/context';
import { quoteText } from '../../sql/quote';
import { scan } from '../../tables/warehouse';
import type { CheckContext } from '../context';
import { isWatched } from './end-state';

const storedBySnapshot = memoize<CheckContext, [], Cache>(() => new Cache());

/** The values that look like the work of `newId`, but that an invariant may see in the snapshot. */
export function storedIds(context: CheckContext, snapshot: string): Promise<ReadonlySet<string>> {
  return storedBySnapshot(context).memoize(snapshot, async () => {
    const { release } = context;
    const stored = new Set<string>();
    for (const table of release.tables.names.filter((name) => isWatched(release, name))) {
      if (release.tables.files(table, snapshot).length === 0) continue;
      const { columns, key, sqlName } = await release.tables.get(table, snapshot);
      for (const column of columns) {
        const isSeen = key.includes(column) || isWatched(release, table, column.name);
        if (column.type !== 'VARCHAR' || !isSeen) continue;
        const found = await scan(
          accessOf(context),
          `SELECT DISTINCT ${column.id} FROM ${sqlName}
           WHERE regexp_matches(${column.id}, ${quoteText(GENERATED_ID.source)})`,
        );
        for (const [id] of found) stored.add(id ?? '');
      }
    }
    return stored;
  });
}

/** The tables and columns in which some states have new ids. */
export type IdColumns = readonly (readonly [table: string, column: string])[];

/** How states with new ids can meet an invariant, the quickest first. */
export const LAYINGS = ['renamed', 'as written', 'alone'] as const;
export type Laying = (typeof LAYINGS)[number];

/** Ids are renamed only where the invariant cannot tell. Written alike, they may stand only side by side. */
export function layingFor({ sql }: Invariant, columns: IdColumns, hasStoredIds: boolean): Laying {
  const namesOne = sql.split("'").some(isGeneratedId);
  const canTell = columns.some(([table, column]) => {
    if (!mentions(sql, table)) return false;
    const use = useOf(sql, column);
    return namesOne || use === 'spelling' || (use === 'order' && hasStoredIds);
  });
  if (!canTell) return 'renamed';
  return testsEachRowAlone(sql) ? 'as written' : 'alone';
}

/** Every episode numbers its new ids from 1, so states get ids of their own, in the same order, to be laid together. */
export class OwnIds {
  private readonly firstCounts = new Map<number, number>();
  private count = 1;

  constructor(private readonly stored: ReadonlySet<string>) {}

  /** By the state's new ids. It is the same each time. */
  of(number: number, newIds: ReadonlySet<string>): Map<string, string> {
    const own = new Map<string, string>();
    if (newIds.size === 0) return own;
    let count = getOrInsert(this.firstCounts, number, () => this.count);
    for (const id of [...newIds].sort()) {
      let name: string;
      do {
        name = id.slice(0, -ID_DIGITS) + String(count).padStart(ID_DIGITS, '0');
        count += 1;
      } while (this.stored.has(name));
      own.set(id, name);
    }
    this.count = Math.max(this.count, count);
    return own;
  }
}
