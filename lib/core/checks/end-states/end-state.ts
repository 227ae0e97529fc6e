import { memoize } from '../../cache';
import { getOrInsert, setOwn } from '../../collections';
import { isGeneratedId } from '../../engine/call/generated-ids';
import { jsonEqual, stringifyJson, type JsonObject } from '../../format/json';
import { keyColumns } from '../../format/manifest';
import { keyTexts, valueText, type Key } from '../../format/values';
import type { RowHistory } from '../../grading/history';
import { tablesMentioned } from '../../query/relations';
import { codeOf, mentions } from '../../query/sql-text';
import type { Release } from '../../release/release';
import { fact, type CheckResult } from '../results';

export const WRITTEN = 'ends in ';
/** With these, a query's answer may depend on columns that it does not name. */
const USES_WHOLE_ROWS = /(?:select|distinct|,|\.)\s*\*|\b(?:natural|columns)\b/i;

export interface EndRow {
  table: string;
  key: Key;
  start: JsonObject | null;
  end: JsonObject | null;
}

/** The rows in which an end state differs from its snapshot, as far as an invariant can see. */
export interface EndState {
  snapshot: string;
  rows: EndRow[];
  /** The task changes the snapshot before it starts, so an invariant may fail already then. */
  isSeeded: boolean;
  /** Its values that look like the work of `newId`. A stored id may look so too. */
  generated: string[];
}

/** Says whether some invariant may read a column. */
type Watch = (column: string) => boolean;

const watchesOf = memoize<Release, [], Map<string, Watch | null>>(() => new Map());

/** Null where no invariant reads the table. */
function watchOf(release: Release, table: string): Watch | null {
  return getOrInsert(watchesOf(release), table, () => {
    const queries = release.invariants
      .map(({ sql }) => codeOf(sql))
      .filter((code) =>
        release.tables
          .snapshotsOf(table)
          .some((snapshot) =>
            tablesMentioned(release, code, snapshot).some((named) => named.table === table),
          ),
      );
    if (queries.length === 0) return null;
    const columns = new Map<string, boolean>();
    return (column) =>
      getOrInsert(columns, column, () =>
        queries.some((code) => USES_WHOLE_ROWS.test(code) || mentions(code, column)),
      );
  });
}

/** Whether some invariant may read this table or, given one, this column of it. */
export function isWatched(release: Release, table: string, column?: string): boolean {
  const watch = watchOf(release, table);
  return watch !== null && (column === undefined || watch(column));
}

function watchedRows(release: Release, histories: readonly RowHistory[]): EndRow[] {
  return histories.flatMap(({ schema: { name: table }, key, start, end }) => {
    const watch = watchOf(release, table);
    if (!watch) return [];
    const keys = keyColumns(release.tables.spec(table));
    const watched = (row: JsonObject | null): JsonObject | null => {
      if (!row) return null;
      const kept: JsonObject = {};
      for (const name of Object.keys(row))
        if (watch(name) || keys.includes(name)) setOwn(kept, name, row[name] ?? null);
      return kept;
    };
    return { table, key, start: watched(start), end: watched(end) };
  });
}

/** A fact that spells out an end state, for `withNumberedStates`. Nothing where no invariant could notice it. */
export function endStateFact(
  release: Release,
  snapshot: string,
  changed: readonly RowHistory[],
  seeded: readonly RowHistory[],
): CheckResult[] {
  const isSeeded = new Set(seeded);
  const rows = watchedRows(
    release,
    changed.filter((row) => !isSeeded.has(row)),
  ).filter(({ start, end }) => !jsonEqual(start, end));
  const seededRows = watchedRows(release, seeded);
  if (rows.length === 0 && seededRows.every(({ start, end }) => jsonEqual(start, end))) return [];
  const all = [...rows, ...seededRows];
  const generated = new Set<string>();
  for (const { key, end } of all)
    for (const value of end ? Object.values(end) : keyTexts(key))
      if (isGeneratedId(value)) generated.add(valueText(value));
  const state: EndState = {
    snapshot,
    rows: all,
    isSeeded: seededRows.length > 0,
    generated: [...generated],
  };
  return [fact(WRITTEN + stringifyJson(state))];
}
