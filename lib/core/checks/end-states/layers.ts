import { getOrInsert, groupBy, own, unique } from '../../collections';
import { GENERATED_ID } from '../../engine/call/generated-ids';
import { jsonEqual, token, type Json, type JsonObject } from '../../format/json';
import { keyTexts, rowId, valueText, type Key } from '../../format/values';
import type { Link } from '../../tables/table-store';
import type { EndRow, EndState } from './end-state';
import type { NumberedState } from './numbered-states';

/** A row whose counts this many states change is taken for a running total, and its changes are added up. */
const HOT_ROW_STATES = 8;

/** States of one shape, in which no two change the same row, but for running totals. */
export interface Layer {
  snapshot: string;
  numbers: number[];
  /** The ids of the rows that are running totals. */
  totals: ReadonlySet<string>;
}

/** A row as it ends. */
export type LaidRow = Omit<EndRow, 'start'>;

/** States are large, so they are read again for each use, and none is held. */
type States = AsyncIterable<NumberedState>;

/** Every episode numbers its new ids from 1, so states are given ids of their own to be laid together. */
function renamed(value: Json, number: number): Json {
  return typeof value === 'string'
    ? value.replace(GENERATED_ID, (id) => `${id[0]}${number + 1}${id.slice(1)}`)
    : value;
}

/** A text as it would be if the state were laid alone. */
export function unrenamed(text: string, number: number): string {
  return text.replace(GENERATED_ID, (id) => {
    const first = id.replace(String(number + 1), '');
    return renamed(first, number) === id ? first : id;
  });
}

function ownKey({ key, start }: EndRow, number: number): Key {
  if (start !== null) return key;
  return (
    Array.isArray(key) ? key.map((part) => renamed(part, number)) : renamed(key, number)
  ) as Key;
}

function withOwnIds(row: EndRow, number: number): EndRow {
  const { table, start, end } = row;
  const values = Object.entries(end ?? {}).map(([name, value]): [string, Json] => [
    name,
    value === start?.[name] ? value : renamed(value, number),
  ]);
  return { table, key: ownKey(row, number), start, end: end && Object.fromEntries(values) };
}

function changesOnlyCounts({ isSeeded }: EndState, { start, end }: EndRow): boolean {
  if (isSeeded || !start || !end) return false;
  return Object.entries(end).every(
    ([name, value]) =>
      jsonEqual(value, start[name]) || (Number.isInteger(value) && Number.isInteger(start[name])),
  );
}

/** An insert and a delete could make up for each other in a count of the whole table. */
function shapeOf({ snapshot, rows }: EndState): string {
  const kinds = rows.map(({ table, start, end }) => token([table, start === null, end === null]));
  return token([snapshot, unique(kinds).sort()]);
}

export async function layersOf(states: States): Promise<Layer[]> {
  const byShape = new Map<string, { snapshot: string; outlines: Outline[] }>();
  for await (const state of states) {
    const { snapshot } = state;
    const alike = getOrInsert(byShape, shapeOf(state), () => ({ snapshot, outlines: [] }));
    alike.outlines.push(outlineOf(state));
  }
  return [...byShape.values()].flatMap(({ snapshot, outlines }) => layered(snapshot, outlines));
}

interface Outline {
  number: number;
  /** The ids of the rows that may be running totals, and of the others. */
  counting: string[];
  others: string[];
}

function outlineOf(state: NumberedState): Outline {
  const { number } = state;
  const outline: Outline = { number, counting: [], others: [] };
  for (const row of state.rows) {
    const ids = changesOnlyCounts(state, row) ? outline.counting : outline.others;
    ids.push(rowId(row.table, ownKey(row, number)));
  }
  return outline;
}

function layered(snapshot: string, alike: readonly Outline[]): Layer[] {
  const counted = groupBy(
    alike.flatMap(({ counting }) => counting),
    (id) => id,
  );
  const totals = new Set(
    [...counted].flatMap(([id, { length }]) => (length > HOT_ROW_STATES ? id : [])),
  );
  // For each row, a bit for each layer that changes it.
  const layersByRow = new Map<string, bigint>();
  const layers: Layer[] = [];
  for (const { number, counting, others } of alike) {
    const ids = [...others, ...counting.filter((id) => !totals.has(id))];
    const taken = ids.reduce((bits, id) => bits | (layersByRow.get(id) ?? 0n), 0n);
    const firstFree = ~taken & (taken + 1n);
    for (const id of ids) layersByRow.set(id, (layersByRow.get(id) ?? 0n) | firstFree);
    const at = firstFree.toString(2).length - 1;
    (layers[at] ??= { snapshot, numbers: [], totals }).numbers.push(number);
  }
  return layers;
}

/** The rows of several states of one layer, as if all had happened. */
export async function together(states: States, { totals }: Layer): Promise<LaidRow[]> {
  const laid: LaidRow[] = [];
  const ofTotals = new Map<string, LaidRow>();
  const added: [string, EndRow][] = [];
  for await (const state of states) {
    for (const one of state.rows) {
      const row = withOwnIds(one, state.number);
      const { table, key, end } = row;
      const id = rowId(table, key);
      if (!totals.has(id)) laid.push({ table, key, end });
      else if (changesOnlyCounts(state, one)) added.push([id, row]);
      else ofTotals.set(id, row);
    }
  }
  for (const [id, row] of added) {
    const soFar = ofTotals.get(id);
    ofTotals.set(id, soFar?.end ? { ...soFar, end: plusChanges(soFar.end, row) } : (soFar ?? row));
  }
  return laid.concat([...ofTotals.values()]);
}

function plusChanges(values: JsonObject, { start, end }: EndRow): JsonObject {
  const sums = Object.entries(values).map(([name, value]): [string, Json] => {
    const [from, to] = [start?.[name], end?.[name]];
    const isCount = typeof value === 'number' && typeof from === 'number' && typeof to === 'number';
    return [name, isCount ? value + (to - from) : value];
  });
  return Object.fromEntries(sums);
}

/** The rows that a state changes or links to, as each one's table and key. */
function touchedBy({ rows, number }: NumberedState, links: readonly Link[]): [string, Key][] {
  return rows.flatMap((one): [string, Key][] => {
    const { table, key, start, end } = withOwnIds(one, number);
    const targets = links
      .filter(({ from }) => from === table)
      .flatMap(({ path, to }) =>
        [start, end].flatMap((row): [string, Key][] => {
          const value = own(row ?? undefined, path) ?? null;
          return value === null ? [] : [[to, valueText(value)]];
        }),
      );
    return [[table, key], ...targets];
  });
}

/** The texts of the keys of the rows that more than one state changes or links to. */
export async function sharedKeys(states: States, links: readonly Link[]): Promise<Set<string>> {
  const firstToTouch = new Map<string, number>();
  const shared = new Set<string>();
  for await (const state of states) {
    for (const [table, key] of touchedBy(state, links)) {
      if (getOrInsert(firstToTouch, rowId(table, key), () => state.number) === state.number)
        continue;
      for (const text of keyTexts(key)) shared.add(text);
    }
  }
  return shared;
}

/**
 * Two states that change one row, or link to one, can hide each other's fault, as when one raises a
 * total too far and the other too little. Any two such states are apart in one of these sets.
 */
export async function partingSets(states: States, links: readonly Link[]): Promise<number[][]> {
  const nextRank = new Map<string, number>();
  const sets: number[][] = [];
  for await (const state of states) {
    const ids = touchedBy(state, links).map(([table, key]) => rowId(table, key));
    const rank = ids.reduce((most, id) => Math.max(most, nextRank.get(id) ?? 0), 0);
    for (const id of ids) nextRank.set(id, rank + 1);
    // Two ranks differ in some bit.
    for (let bit = 0; rank >> bit > 0; bit += 1)
      if ((rank >> bit) % 2 === 1) (sets[bit] ??= []).push(state.number);
  }
  return sets;
}
