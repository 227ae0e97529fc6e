import { omit, unique } from '../collections';
import type { JsonObject } from '../format/json';
import { keyLabel, keyTexts, valueText, type Key } from '../format/values';
import { isDistinctive } from '../records/mentions';
import { selection } from '../records/table-view';
import type { Inspection } from '../release/context';
import { anyOf, quoteText } from '../sql/quote';
import { firstRecords } from '../tables/first-matches';
import { keyInSql, keyOfRow, keysCondition, keyTextSql } from '../tables/rows';
import type { Table } from '../tables/table-store';
import type { Name } from './slot';

export const ROWS_OFFERED = 30;
/** Above this, looking through every column would hold up the typing, so only keys are searched. */
const MAX_ROWS_SEARCHED_WHOLE = 100_000;
const MAX_IDS = 200;
const PREVIEW_FIELDS = 4;
const PREVIEW_WIDTH = 32;

export interface RowSearch {
  snapshot: string;
  typed: string;
  /** The ids that the text being edited holds. Their rows, and rows linked to them, come first. */
  near: string[];
}

export function idsIn(text: string): string[] {
  return unique(text.match(/[\p{L}\p{N}#][\p{L}\p{N}_#-]*/gu) ?? [])
    .filter((word) => /\d/.test(word) && isDistinctive(word))
    .slice(0, MAX_IDS);
}

/** The first rows that match, best first. No query sorts the table, so its size matters little. */
export async function findRows(
  inspection: Inspection,
  table: Table,
  search: RowSearch,
): Promise<Name[]> {
  const keyNames = table.key.map(({ name }) => name);
  const found = new Map<string, Name>();
  for (const condition of keyNames.length > 0 ? await conditions(inspection, table, search) : []) {
    if (found.size >= ROWS_OFFERED) break;
    const { rows } = await firstRecords(inspection.sql, table, condition, ROWS_OFFERED);
    for (const row of rows) {
      const key = keyOfRow(keyNames, row);
      if (key !== undefined) found.set(JSON.stringify(keyTexts(key)), rowName(table, key, row));
    }
  }
  return [...found.values()].slice(0, ROWS_OFFERED);
}

async function conditions(
  inspection: Inspection,
  table: Table,
  { snapshot, typed, near }: RowSearch,
): Promise<string[]> {
  const wanted = typed.trim();
  if (wanted === '') {
    const links = table.columns.filter(({ name }) => Object.hasOwn(table.spec.links ?? {}, name));
    const related = [table.key, links].map((columns) =>
      anyOf(columns.map((column) => keyInSql(column, near))),
    );
    return [...related, `pos < ${ROWS_OFFERED}`];
  }
  const label = `concat_ws(' / ', ${table.key.map(keyTextSql).join(', ')})`;
  const byKey = [
    keysCondition(table, [table.key.length > 1 ? wanted.split(/\s*\/\s*/) : wanted]),
    `contains(lower(${label}), lower(${quoteText(wanted)}))`,
  ];
  if (table.rows > MAX_ROWS_SEARCHED_WHOLE) return byKey;
  const anywhere = { table: table.name, snapshot, filters: [], search: wanted };
  return [...byKey, (await selection(inspection, anywhere)).where];
}

function rowName({ key: keyColumns, version }: Table, key: Key, row: JsonObject): Name {
  const others = omit(
    row,
    [...keyColumns, ...(version ? [version] : [])].map(({ name }) => name),
  );
  const detail = Object.values(others)
    .filter((value) => typeof value !== 'object')
    .slice(0, PREVIEW_FIELDS)
    .map((value) => valueText(value).slice(0, PREVIEW_WIDTH).toWellFormed())
    .join(' · ');
  return { kind: 'row', value: key, label: keyLabel(key), detail };
}
