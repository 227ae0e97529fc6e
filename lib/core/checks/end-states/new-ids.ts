import { Cache, memoize } from '../../cache';
import { getOrInsert } from '../../collections';
import { GENERATED_ID, ID_DIGITS } from '../../engine/call/generated-ids';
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

interface Maker {
  number: number;
  snapshot: string;
  newIds: ReadonlySet<string>;
}

/**
 * Every episode numbers its new ids from 1, so states get ids of their own to be laid together.
 * An invariant may test how an id is written, so only its last digits change, while they last.
 */
export class OwnIds {
  private readonly firstCounts = new Map<number, number>();
  private count = 1;

  constructor(private readonly storedIn: (snapshot: string) => Promise<ReadonlySet<string>>) {}

  /** By the state's new ids. It is the same each time. */
  async of({ number, snapshot, newIds }: Maker): Promise<Map<string, string>> {
    const own = new Map<string, string>();
    if (newIds.size === 0) return own;
    const stored = await this.storedIn(snapshot);
    let count = getOrInsert(this.firstCounts, number, () => this.count);
    for (const id of newIds) {
      let name: string;
      do {
        name = id.slice(0, -ID_DIGITS) + String(count).padStart(ID_DIGITS, '0');
        count += 1;
      } while (stored.has(name));
      own.set(id, name);
    }
    this.count = Math.max(this.count, count);
    return own;
  }
}
