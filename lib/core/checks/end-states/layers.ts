import { getOrInsert, groupBy, setOwn, unique } from '../../collections';
import { jsonEqual, token, type Json, type JsonObject } from '../../format/json';
import { keyTexts, rowId, type Key } from '../../format/values';
import type { EndRow, EndState } from './end-state';
import type { IdColumns, OwnIds } from './new-ids';
import type { NumberedState } from './numbered-states';

/** A row whose counts this many states change is taken for a running total, and its changes are added up. */
const HOT_ROW_STATES = 8;
const ROWS_AT_ONCE = 5_000;

/** States of one shape, in which no two change the same row, but for running totals. */
export interface Layer {
  snapshot: string;
  idColumns: IdColumns;
  numbers: number[];
  /** The ids of the rows that are running totals. */
  totals: ReadonlySet<string>;
}

/** A row as it ends. */
export type LaidRow = Omit<EndRow, 'start'>;

/** States are large, so they are read again for each use, and none is held. */
export type States = AsyncIterable<NumberedState>;

function renamed(row: EndRow, ids: ReadonlyMap<string, string> | undefined): EndRow {
  if (!ids?.size) return row;
  const own = (value: Json): Json => (typeof value === 'string' && ids.get(value)) || value;
  const { table, key, start } = row;
  const end = row.end && { ...row.end };
  if (end) for (const name of Object.keys(end)) setOwn(end, name, own(end[name] ?? null));
  return { table, key: (Array.isArray(key) ? key.map(own) : own(key)) as Key, start, end };
}

/** Such a row is the state's alone. */
export function isNewKey({ newIds }: NumberedState, key: Key): boolean {
  return newIds.size > 0 && keyTexts(key).some((text) => newIds.has(text));
}

function changesOnlyCounts({ isSeeded }: EndState, { start, end }: EndRow): boolean {
  if (isSeeded || !start || !end) return false;
  return Object.entries(end).every(
    ([name, value]) =>
      jsonEqual(value, start[name]) || (Number.isInteger(value) && Number.isInteger(start[name])),
  );
}

function idColumnsOf({ rows, newIds }: NumberedState): IdColumns {
  const found = new Map<string, [string, string]>();
  for (const { table, end } of newIds.size > 0 ? rows : []) {
    for (const [column, value] of Object.entries(end ?? {}))
      if (typeof value === 'string' && newIds.has(value))
        found.set(rowId(table, column), [table, column]);
  }
  return [...found].sort().map(([, place]) => place);
}

type Shape = Pick<Layer, 'snapshot' | 'idColumns'>;

export async function layersOf(states: States): Promise<Layer[]> {
  const byShape = new Map<string, { shape: Shape; outlines: Outline[] }>();
  for await (const state of states) {
    const shape = { snapshot: state.snapshot, idColumns: idColumnsOf(state) };
    // An insert and a delete could make up for each other in a count of the whole table.
    const kinds = state.rows.map(({ table, start, end }) => token([table, !start, !end]));
    const id = JSON.stringify([shape, unique(kinds).sort()]);
    getOrInsert(byShape, id, () => ({ shape, outlines: [] })).outlines.push(outlineOf(state));
  }
  return [...byShape.values()].flatMap(({ shape, outlines }) => layered(shape, outlines));
}

interface Outline {
  number: number;
  /** The ids of the rows that may be running totals, and of the others. */
  counting: string[];
  others: string[];
}

function outlineOf(state: NumberedState): Outline {
  const outline: Outline = { number: state.number, counting: [], others: [] };
  for (const row of state.rows) {
    if (isNewKey(state, row.key)) continue;
    const ids = changesOnlyCounts(state, row) ? outline.counting : outline.others;
    ids.push(rowId(row.table, row.key));
  }
  return outline;
}

function layered(shape: Shape, alike: readonly Outline[]): Layer[] {
  const counted = groupBy(
    alike.flatMap(({ counting }) => counting),
    (id) => id,
  );
  const totals = new Set(
    [...counted].flatMap(([id, { length }]) => (length > HOT_ROW_STATES ? id : [])),
  );
  const claims = alike.map(({ number, counting, others }): Claim => {
    const ids = [...others, ...counting.filter((id) => !totals.has(id))];
    return { number, brings: ids, avoids: ids };
  });
  return apart(claims).map((numbers) => ({ ...shape, numbers, totals }));
}

/** For a state, the ids of what it brings to a set, and of what it may not meet there. */
export interface Claim {
  number: number;
  brings: string[];
  avoids: string[];
}

/** Puts each state in the first set that will have it. */
export function apart(claims: readonly Claim[]): number[][] {
  // For each id, a bit for each set that has it.
  const setsById = new Map<string, bigint>();
  const sets: number[][] = [];
  for (const { number, brings, avoids } of claims) {
    const taken = avoids.reduce((bits, id) => bits | (setsById.get(id) ?? 0n), 0n);
    const firstFree = ~taken & (taken + 1n);
    for (const id of brings) setsById.set(id, (setsById.get(id) ?? 0n) | firstFree);
    (sets[firstFree.toString(2).length - 1] ??= []).push(number);
  }
  return sets;
}

/** The rows of several states of one layer, as if all had happened, some at a time. */
export async function* together(
  states: States,
  { totals }: Layer,
  ownIds?: OwnIds,
): AsyncGenerator<LaidRow[]> {
  const laid: LaidRow[] = [];
  const ofTotals = new Map<string, LaidRow>();
  const added: [string, EndRow][] = [];
  for await (const state of states) {
    const ids = ownIds?.of(state.number, state.newIds);
    for (const one of state.rows) {
      const row = renamed(one, ids);
      const id = totals.size > 0 ? rowId(row.table, row.key) : '';
      if (!totals.has(id)) laid.push(row);
      else if (changesOnlyCounts(state, one)) added.push([id, row]);
      else ofTotals.set(id, row);
    }
    if (laid.length >= ROWS_AT_ONCE) yield laid.splice(0);
  }
  for (const [id, row] of added) {
    const soFar = ofTotals.get(id);
    ofTotals.set(id, soFar?.end ? { ...soFar, end: plusChanges(soFar.end, row) } : (soFar ?? row));
  }
  yield laid.concat([...ofTotals.values()]);
}

function plusChanges(values: JsonObject, { start, end }: EndRow): JsonObject {
  const sums = Object.entries(values).map(([name, value]): [string, Json] => {
    const [from, to] = [start?.[name], end?.[name]];
    const isCount = typeof value === 'number' && typeof from === 'number' && typeof to === 'number';
    return [name, isCount ? value + (to - from) : value];
  });
  return Object.fromEntries(sums);
}
