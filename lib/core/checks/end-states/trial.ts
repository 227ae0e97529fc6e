import { groupBy } from '../../collections';
import { InputError } from '../../errors';
import type { Invariant } from '../../format/manifest';
import type { Relation } from '../../query/read-only';
import { relationOver, tablesMentioned } from '../../query/relations';
import { prepareWithInstants } from '../../query/with-instants';
import { accessOf } from '../../release/context';
import { Overlay } from '../../tables/overlay';
import type { Table } from '../../tables/table-store';
import type { CheckContext } from '../context';
import { firstRows, INVARIANT_TIMEOUT_MS, type FoundRow } from '../invariants';
import type { LaidRow } from './layers';

const MAX_ROWS_KEPT_IN_ORDER = 10_000;

/** An invariant that does not hold. One that cannot run has no rows. */
export interface Failure {
  invariant: Invariant;
  rows: FoundRow[];
}

export interface Trial {
  snapshot: string;
  laid: AsyncIterable<LaidRow[]> | LaidRow[][];
  invariants: readonly Invariant[];
  /** Of the rows that are brought for each failure. */
  limit: number;
}

/** Lays rows over the tables, and runs the invariants that read any of them. */
export async function runTrial(
  context: CheckContext,
  { snapshot, laid, invariants, limit }: Trial,
): Promise<{ failing: Failure[]; rowsRead: number }> {
  const { release } = context;
  const { sql, warehouse } = accessOf(context);
  const named = new Map(
    invariants.map((one) => [one, tablesMentioned(release, one.sql, snapshot)]),
  );
  const wanted = new Set([...named.values()].flat().map(({ table }) => table));
  const overlays = new Map<string, Overlay>();
  try {
    for await (const rows of laid) {
      for (const [name, own] of groupBy(rows, ({ table }) => table)) {
        const table = wanted.has(name) && (await release.tables.get(name, snapshot));
        if (!table || table.key.length === 0) continue;
        const overlay =
          overlays.get(name) ?? (await Overlay.start(sql, warehouse.newName(), table));
        overlays.set(name, overlay);
        await overlay.add(own.map(({ key, end }) => ({ key, row: end })));
      }
    }
    const tables = new Map<string, Table>();
    const failing: Failure[] = [];
    for (const [invariant, mentioned] of named) {
      if (!mentioned.some(({ table }) => overlays.has(table))) continue;
      await context.pause();
      const relations = [];
      for (const { name, table } of mentioned) {
        const stored = await release.tables.get(table, snapshot);
        const ready = tables.get(table) ?? (await finished(stored, overlays.get(table)));
        tables.set(table, ready);
        relations.push({ ...relationOver(name, ready), stored });
      }
      const rows = await rowsFound(context, invariant, relations, limit);
      if (rows?.length !== 0) failing.push({ invariant, rows: rows ?? [] });
    }
    return { failing, rowsRead: [...tables.values()].reduce((sum, { rows }) => sum + rows, 0) };
  } finally {
    for (const overlay of overlays.values()) await overlay.drop();
  }
}

async function finished(table: Table, overlay: Overlay | undefined): Promise<Table> {
  if (!overlay) return table;
  const columns = await overlay.finish(table.rows <= MAX_ROWS_KEPT_IN_ORDER);
  return { ...table, sqlName: overlay.sqlName, columns };
}

/** Undefined where it cannot run. */
async function rowsFound(
  context: CheckContext,
  invariant: Invariant,
  relations: readonly Relation[],
  limit: number,
): Promise<FoundRow[] | undefined> {
  const { options } = context;
  const timeout = AbortSignal.timeout(options.invariantTimeoutMs ?? INVARIANT_TIMEOUT_MS);
  const signal = options.signal ? AbortSignal.any([timeout, options.signal]) : timeout;
  try {
    const query = await prepareWithInstants(accessOf(context), invariant.sql, relations, signal);
    if (await query.isEmpty()) return [];
    return await firstRows(query, await query.columns(), limit);
  } catch (error) {
    if (!(error instanceof InputError) && !timeout.aborted) throw error;
    return undefined;
  }
}
