import { groupBy, own } from '../collections';
import { OUTCOMES } from '../format/episode';
import { choicesOf, toolArguments, type ToolArgument } from '../format/input-schema';
import type { Json } from '../format/json';
import { keyColumns } from '../format/manifest';
import { singular } from '../format/names';
import { BASE_SNAPSHOT } from '../format/task';
import { toolWrites, type Tool } from '../format/tool';
import { valueText } from '../format/values';
import type { Inspection } from '../release/context';
import type { Release } from '../release/release';
import { cellToJson, type Column, type ColumnKind } from '../tables/column';
import { textSql } from '../tables/column-sql';
import type { Table } from '../tables/table-store';
import { findRows, ROWS_OFFERED, type RowSearch } from './find-rows';
import { named, type Name, type Slot } from './slot';
import { actorNames, outcomeNames, reasonNames, ruleNames, tagNames } from './words';

const MAX_NAMES = 200;
/** A column's usual values are counted over this many of its first rows. */
const ROWS_SAMPLED = 50_000;

export interface NameSearch extends RowSearch {
  slot: Slot;
}

/** The names that may stand in a slot and hold the typed text, the likeliest first. */
export async function namesFor(inspection: Inspection, search: NameSearch): Promise<Name[]> {
  const { release } = inspection;
  const slot = narrowed(release, search.slot);
  const snapshot = knownSnapshot(release, search.snapshot);
  let names: Name[];
  if ('table' in slot) {
    if (!release.tables.has(slot.table)) return [];
    const table = await release.tables.get(slot.table, snapshot);
    if (slot.kind === 'row') {
      const rows = await findRows(inspection, table, { ...search, snapshot });
      return rows.map((row) => keyPart(row, slot.part));
    }
    names =
      slot.kind === 'column'
        ? columnNames(table, slot.settable)
        : await usualValues(inspection, table, slot.column);
  } else if (slot.kind === 'table-or-column') {
    names = [...listedNames(release, { kind: 'table' }), ...(await everyColumn(release, snapshot))];
  } else if (slot.kind === 'list-column') {
    names = await everyColumn(release, snapshot, 'json');
  } else {
    names = listedNames(release, slot);
  }
  const wanted = search.typed.trim().toLowerCase();
  const matching = names.filter(({ label }) => label.toLowerCase().includes(wanted));
  return [...groupBy(matching, ({ label }) => label).values()]
    .flatMap((same) => same.slice(0, 1))
    .sort(
      (left, right) => Number(right.label === search.typed) - Number(left.label === search.typed),
    )
    .slice(0, MAX_NAMES);
}

export function knownSnapshot({ tables }: Release, name: string | undefined): string {
  return tables.snapshots.find((snapshot) => snapshot === name) ?? BASE_SNAPSHOT;
}

export function toolNamed({ tools }: Release, name: string): Tool | undefined {
  return tools.find(({ value }) => value.name === name)?.value;
}

export function argumentsOf(release: Release, tool: string): ToolArgument[] {
  return toolArguments(toolNamed(release, tool)?.input_schema ?? {});
}

/** A column that links to a table, or an argument that holds a key, takes one of its rows. */
export function narrowed(release: Release, slot: Slot): Slot {
  const { tables } = release;
  let table: string | undefined;
  if (slot.kind === 'value') table = own(tables.spec(slot.table).links, slot.column);
  if (slot.kind === 'argument-value') {
    const { target, reads = {} } = toolNamed(release, slot.tool) ?? {};
    const column = singular(slot.name);
    table =
      [target, ...Object.values(reads)].find((read) => read?.key === `args.${slot.name}`)?.table ??
      tables.links.find(({ path }) => path === slot.name)?.to ??
      tables.names.find(
        (name) => column.includes('_') && keyColumns(tables.spec(name)).join() === column,
      );
  }
  return table === undefined ? slot : { kind: 'row', table };
}

function listedNames(
  release: Release,
  slot: Exclude<Slot, { table: string } | { kind: 'table-or-column' | 'list-column' }>,
): Name[] {
  const { tables, policies, tools, mapping } = release;
  switch (slot.kind) {
    case 'table':
      return tables.names.map((name) =>
        named('table', name, keyColumns(tables.spec(name)).join(', ')),
      );
    case 'tool':
      return tools.map(({ value }) =>
        named('tool', value.name, toolWrites(value) ? 'write' : 'read'),
      );
    case 'policy':
      return policies.map(({ id, title }) => named('policy', id, title === id ? '' : title));
    case 'snapshot':
      return [...Object.keys(mapping.tasks?.snapshots ?? {}), ...tables.snapshots].map((name) =>
        named('word', name),
      );
    case 'file':
      return release.files
        .filter(
          ({ path }) =>
            path.endsWith('.jsonl') && (own(mapping.files, path)?.kind ?? 'other') === 'other',
        )
        .map(({ path }) => named('policy', path));
    case 'team':
      return policies.flatMap(({ team, id }) => (team === null ? [] : named('word', team, id)));
    case 'call-outcome':
      return OUTCOMES.map((outcome) => named('word', outcome));
    case 'argument':
      return argumentsOf(release, slot.tool).map((one) =>
        named('column', one.name, argumentNote(one)),
      );
    case 'argument-value': {
      const argument = argumentsOf(release, slot.tool).find(({ name }) => name === slot.name);
      return ((argument && choicesOf(argument)) ?? []).map(valueName);
    }
    case 'listed':
      return slot.names;
    default:
      return WORDS[slot.kind](release);
  }
}

const WORDS = {
  tag: tagNames,
  actor: actorNames,
  outcome: outcomeNames,
  reason: reasonNames,
  rule: ruleNames,
};

export function argumentNote({ types, required }: ToolArgument): string {
  return [types.join(' or '), !required && 'optional'].filter(Boolean).join(', ');
}

export function columnNote({ spec, key, version }: Table, column: Column): string {
  const link = own(spec.links, column.name);
  const isHidden = spec.hidden === true || (spec.hidden || []).includes(column.name);
  return [
    column.kind,
    key.includes(column) && 'key',
    column === version && 'version',
    link !== undefined && `→ ${link}`,
    isHidden && 'hidden',
  ]
    .filter(Boolean)
    .join(', ');
}

function columnNames(table: Table, settable = false): Name[] {
  return table.columns
    .filter((column) => !settable || (!table.key.includes(column) && column !== table.version))
    .map((column) => named('column', column.name, columnNote(table, column)));
}

async function everyColumn(release: Release, snapshot: string, kind?: ColumnKind): Promise<Name[]> {
  const names: Name[] = [];
  for (const name of release.tables.names) {
    const table = await release.tables.get(name, snapshot);
    const columns = table.columns.filter((column) => column.kind === (kind ?? column.kind));
    for (const { label, detail } of columnNames({ ...table, columns }, true))
      names.push(named('column', `${name}.${label}`, detail));
  }
  return names;
}

function keyPart(row: Name, part: number | undefined): Name {
  if (part === undefined || !Array.isArray(row.value)) return row;
  return { ...valueName(row.value[part] ?? null), kind: 'row', detail: row.label };
}

function valueName(value: Json): Name {
  return { kind: 'word', value, label: valueText(value), detail: '' };
}

/** Only of a column with few values, such as a status. */
async function usualValues({ sql }: Inspection, table: Table, name: string): Promise<Name[]> {
  const column = table.columns.find((one) => one.name === name);
  if (column?.kind === 'boolean') return [true, false].map(valueName);
  if (column?.kind !== 'text') return [];
  const values = await sql.query(
    `SELECT ${textSql(column)} FROM ${table.sqlName} WHERE pos < ${ROWS_SAMPLED} AND ${column.id} IS NOT NULL
     GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ${ROWS_OFFERED + 1}`,
  );
  if (values.length > ROWS_OFFERED) return [];
  return values.map(([cell = null]) => valueName(cellToJson(column.kind, cell)));
}
