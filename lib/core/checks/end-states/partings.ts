import { getOrInsert, groupBy, own, unique } from '../../collections';
import { jsonEqual, token, type JsonObject } from '../../format/json';
import { keyTexts, rowId, valueText, type Key } from '../../format/values';
import type { Link } from '../../tables/table-store';
import { roundsOf } from './causes';
import type { EndRow } from './end-state';
import { apart, type States } from './layers';
import type { NumberedState } from './numbered-states';

/** The rows that a state changes or links to, as each one's table and key, but for its new ones. */
function touchedBy({ rows, newIds }: NumberedState, links: readonly Link[]): [string, Key][] {
  const touched: [string, Key][] = [];
  for (const { table, key, start, end } of rows) {
    touched.push([table, key]);
    for (const { path, to } of links.filter(({ from }) => from === table)) {
      for (const row of [start, end]) {
        const value = own(row ?? undefined, path) ?? null;
        if (value !== null) touched.push([to, valueText(value)]);
      }
    }
  }
  return touched.filter(([, key]) => !keyTexts(key).some((text) => newIds.includes(text)));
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

/**
 * For each thing that states may contend for, those states. It is a row that they change or link to,
 * or a value that one gives to a row and that another's row had, as when it frees a day that is full.
 */
async function contests(
  read: () => States,
  links: readonly Link[],
): Promise<Map<string, number[]>> {
  const holders = new Map<string, number[]>();
  const withValues = new Set<string>();
  const contested = new Set<string>();
  for await (const state of read()) {
    const rows = touchedBy(state, links).map(([table, key]) => rowId(table, key));
    const had = state.rows.flatMap(({ table, start }) => cellsOf(table, start));
    for (const { table, start } of state.rows) if (start) withValues.add(table);
    for (const id of rows) if (holders.has(id)) contested.add(id);
    for (const id of unique([...rows, ...had]))
      if (!holders.get(id)?.push(state.number)) holders.set(id, [state.number]);
  }
  const takers = new Map<string, number[]>();
  const given = ({ table, start, end }: EndRow): string[] =>
    withValues.has(table) ? cellsOf(table, end, start) : [];
  for await (const { number, rows } of read()) {
    for (const id of rows.flatMap(given))
      if (holders.get(id)?.some((other) => other !== number))
        getOrInsert(takers, id, () => []).push(number);
  }
  const ids = [...contested, ...takers.keys()];
  return new Map(
    ids.map((id) => [id, unique([...(holders.get(id) ?? []), ...(takers.get(id) ?? [])])]),
  );
}

/**
 * The sets in which to try some states, so that none hides another's fault. Those that contend for
 * something are in different sets. Where over `most` do, that would take too many, and they are
 * dealt out several ways, so that any two are apart at least once.
 */
export async function partingsOf(
  numbers: readonly number[],
  read: () => States,
  links: readonly Link[],
  most: number,
): Promise<number[][]> {
  const all = [...(await contests(read, links))];
  const claims = groupBy(
    all.flatMap(([id, states]) =>
      states.length > most ? [] : states.map((number) => ({ number, id })),
    ),
    ({ number }) => number,
  );
  const sets = apart(
    numbers.map((number) => [number, claims.get(number)?.map(({ id }) => id) ?? []]),
  );
  const crowded = new Set(all.flatMap(([, states]) => (states.length > most ? states : [])));
  const dealt = roundsOf(numbers.filter((number) => crowded.has(number)));
  return [...sets, ...dealt.flat()];
}
