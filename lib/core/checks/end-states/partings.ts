import { getOrInsert, own } from '../../collections';
import { jsonEqual, token, type JsonObject } from '../../format/json';
import { keyTexts, rowId, valueText, type Key } from '../../format/values';
import type { Link } from '../../tables/table-store';
import { roundsOf } from './causes';
import { apart, isNewKey, type Claim, type States } from './layers';
import type { NumberedState } from './numbered-states';

/** States that both have and take one thing each need a set of their own. */
const MOST_RIVALS = 16;
const MOST_SETS = 64;

/** The rows that a state changes or links to, as each one's table and key, but for its new ones. */
function touchedBy(state: NumberedState, links: readonly Link[]): [string, Key][] {
  const touched: [string, Key][] = [];
  for (const { table, key, start, end } of state.rows) {
    touched.push([table, key]);
    for (const { path, to } of links.filter(({ from }) => from === table)) {
      for (const row of [start, end]) {
        const value = own(row ?? undefined, path) ?? null;
        if (value !== null) touched.push([to, valueText(value)]);
      }
    }
  }
  return touched.filter(([, key]) => !isNewKey(state, key));
}

/** The texts of the keys of the rows that more than one state changes or links to. */
export async function sharedKeys(states: States, links: readonly Link[]): Promise<Set<string>> {
  const firstToTouch = new Map<string, number>();
  const shared = new Set<string>();
  for await (const state of states) {
    for (const [table, key] of touchedBy(state, links)) {
      const first = getOrInsert(firstToTouch, rowId(table, key), () => state.number);
      if (first !== state.number) for (const text of keyTexts(key)) shared.add(text);
    }
  }
  return shared;
}

function cellsOf(table: string, row: JsonObject | null, except?: JsonObject | null): string[] {
  return Object.entries(row ?? {}).flatMap(([column, value]) =>
    value === null || jsonEqual(value, own(except ?? undefined, column))
      ? []
      : token([table, [column, value]]),
  );
}

/** Those who have something and those who take it. A row is both had and taken by all that touch it. */
interface Contest {
  holders: number[];
  takers: number[];
}

/**
 * States contend for a row that they change or link to, and for a value that one gives to a row and
 * that another's row had, as when it frees a day that is full.
 */
async function contestsOf(read: () => States, links: readonly Link[]): Promise<Contest[]> {
  const [byRow, byValue] = [new Map<string, number[]>(), new Map<string, number[]>()];
  const withValues = new Set<string>();
  const note = (lists: Map<string, number[]>, ids: string[], number: number): void => {
    // Most have one state, and a list that starts empty takes room for many.
    for (const id of new Set(ids)) if (!lists.get(id)?.push(number)) lists.set(id, [number]);
  };
  for await (const state of read()) {
    const { rows, number } = state;
    note(
      byRow,
      touchedBy(state, links).map(([table, key]) => rowId(table, key)),
      number,
    );
    note(
      byValue,
      rows.flatMap(({ table, start }) => cellsOf(table, start)),
      number,
    );
    for (const { table, start } of rows) if (start) withValues.add(table);
  }
  const taking = new Map<string, number[]>();
  for await (const { rows, number } of read()) {
    const given = rows.flatMap(({ table, start, end }) =>
      withValues.has(table) ? cellsOf(table, end, start) : [],
    );
    note(
      taking,
      given.filter((id) => byValue.has(id)),
      number,
    );
  }
  return [
    ...[...byRow.values()].flatMap((all) => (all.length > 1 ? { holders: all, takers: all } : [])),
    ...[...taking].map(([id, takers]) => ({ holders: byValue.get(id) ?? [], takers })),
  ];
}

/**
 * The sets in which to try some states, so that none hides another's fault: one that takes something
 * is never with one that had it. Where that would need too many sets, the states are dealt out in
 * several ways, so that any two are apart at least once.
 */
export async function partingsOf(
  numbers: readonly number[],
  read: () => States,
  links: readonly Link[],
): Promise<number[][]> {
  if (numbers.length === 1) return [[...numbers]];
  const claims = new Map(
    numbers.map((number): [number, Claim] => [number, { number, brings: [], avoids: [] }]),
  );
  const claim = (states: readonly number[], brought: string, avoided: string): void => {
    for (const number of states) {
      claims.get(number)?.brings.push(brought);
      claims.get(number)?.avoids.push(avoided);
    }
  };
  const crowded = new Set<number>();
  for (const [index, { holders, takers }] of (await contestsOf(read, links)).entries()) {
    const all = new Set([...holders, ...takers]);
    if (holders.length + takers.length - all.size > MOST_RIVALS) {
      for (const number of all) crowded.add(number);
    } else {
      claim(holders, `had ${index}`, `taken ${index}`);
      claim(takers, `taken ${index}`, `had ${index}`);
    }
  }
  const sets = apart([...claims.values()]);
  if (sets.length > MOST_SETS) return roundsOf(numbers).flat();
  return [...sets, ...roundsOf(numbers.filter((number) => crowded.has(number))).flat()];
}
