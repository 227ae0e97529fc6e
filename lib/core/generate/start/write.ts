import { Document, isMap, isPair, isScalar, visit } from 'yaml';
import type { DomainTable } from '../../format/domain-tables';
import type { JsonObject } from '../../format/json';
import { snakeCase } from '../../format/names';
import { UniqueNames } from '../../import/names';
import { memberOf } from '../compile/vocabulary';
import { ColumnWriter } from './columns';
import { depthOf, descendantsOf, extended, layOut, type LaidTable } from './layout';
import { isTruth, nullShare } from './measures';
import type { Shape, TableOutline } from './outline';

const SHARED_ROWS = { lookup: 8, usual: 30, most: 200, mostAsked: 20_000 };
const LOOKUP_COLUMNS = 3;
const MOST_PER_PARENT = 6;
/** Counts multiply down a chain of tables, so from this depth each parent has one. */
const DEEP = 4;
const MOST_TABLES_WITH_TOOLS = 15;
const WORK =
  /order|invoice|ticket|claim|booking|reservation|request|case|rental|loan|approval|bill|issue/;
const ASKED_ABOUT = /total|amount|price|balance|date|_on$|_at$/;

/** A domain file for these tables, with tools that read them and one job. It adds to `notes`. */
export function writeDomain(
  name: string,
  outlines: readonly TableOutline[],
  notes: string[],
): string {
  const tables = layOut(outlines, notes);
  const writer = new ColumnWriter(tables);
  const written = new Map(
    tables.map((table) => [table.name, { ...placeOf(table), columns: writer.columnsOf(table) }]),
  );
  const about = subjectAmong(tables);
  const hidden = tables.flatMap(({ name: table, outline, columns }) =>
    outline.isHidden
      ? [table]
      : columns.filter(({ isHidden }) => isHidden).map((one) => `${table}.${one.name}`),
  );
  if (outlines.some(({ columns }) => columns.some(({ sample }) => sample.length > 0))) {
    const labels =
      writer.copied.length > 0 ? `. So do the labels in ${writer.copied.join(', ')}` : '';
    notes.push(
      `No row is copied. From the rows come only rounded ranges and shares, the names of nested fields and the form of ids${labels}.`,
      'Nothing is learnt of how columns agree, or of how many rows each parent has. Write a "value" or a "count" where that matters.',
    );
  }
  if (writer.placeholders.length > 0)
    notes.push(
      `Give these values of your own, in place of their placeholders: ${writer.placeholders.join(', ')}.`,
    );
  const unkept = outlines.flatMap((table) =>
    (table.unkept ?? []).map((one) => `${one} in ${table.name}`),
  );
  if (unkept.length > 0) notes.push(`Its rows may break ${unkept.join('; ')}.`);
  if (hidden.length > 0)
    notes.push(`Still hidden, and without the values that they had: ${hidden.join(', ')}.`);
  if (!about) notes.push('It has no job, since no table has a column to ask about.');

  const words = snakeCase(name).replaceAll('_', ' ') || 'domain';
  const document = new Document(
    {
      name: words.replaceAll(' ', '-'),
      title: words.charAt(0).toUpperCase() + words.slice(1),
      tables: written,
      tools: toolsFor(tables, about?.table),
      ...(about && firstJob(about.table, about.column)),
    },
    { aliasDuplicateObjects: false },
  );
  visit(document, {
    Collection(_, node, path) {
      const [section, , part] = path
        .filter(isPair)
        .map(({ key }) => (isScalar(key) ? key.value : undefined));
      const depth = path.filter(isPair).length;
      node.flow =
        section === 'tables'
          ? depth > 3 || (depth === 3 && part !== 'columns')
          : section === 'tools' && depth > 1;
    },
  });
  for (const { key } of isMap(document.contents) ? document.contents.items.slice(2) : []) {
    if (isScalar(key)) key.spaceBefore = true;
  }
  return document.toString({ lineWidth: 0, singleQuote: true, flowCollectionPadding: false });
}

function placeOf(table: LaidTable): Omit<DomainTable, 'columns'> {
  const { parent, key, columns, outline, isShared } = table;
  const names = key.map(({ name }) => name);
  const isFirst =
    key.length === 1 && key[0] === columns[0] && !columns.some(({ name }) => /^\d+$/.test(name));
  const usual = columns.length <= LOOKUP_COLUMNS ? SHARED_ROWS.lookup : SHARED_ROWS.usual;
  const rows = outline.isAsked
    ? Math.min(Math.max(outline.rows ?? 0, usual), SHARED_ROWS.mostAsked)
    : Math.min(outline.rows ?? usual, SHARED_ROWS.most);
  return {
    ...(parent ? { per: parent.target.name, ...countOf(table) } : isShared && { rows }),
    ...(!isFirst && { key: names.length > 1 ? names : names.join() }),
    ...(outline.isHidden && { hidden: true }),
  };
}

function countOf(table: LaidTable): Pick<DomainTable, 'count'> {
  const { parent, outline } = table;
  const isOne = parent?.from.every(({ name }) => outline.unique.includes(name));
  const [own, above] = [outline.rows, parent?.target.outline.rows];
  const most = own && above ? Math.min(MOST_PER_PARENT, Math.round((2 * own) / above - 1)) : 3;
  const depth = depthOf(table) + (table.isShared ? 2 : 0);
  return isOne || extended(table) || most <= 1 || depth >= DEEP ? {} : { count: [1, most] };
}

/** The table that the first job is about, and the column that it asks for. */
function subjectAmong(
  tables: readonly LaidTable[],
): { table: LaidTable; column: Shape } | undefined {
  const scoreOf = (table: LaidTable): number =>
    Number(WORK.test(table.noun)) * 4 +
    Number(table.key.length === 1) * 2 +
    Number(depthOf(table) === 1) * 2 +
    Number(descendantsOf(table, tables).length > 0);
  const candidates = tables.filter(({ isShared, outline }) => !isShared && !outline.isHidden);
  for (const table of candidates.sort((left, right) => scoreOf(right) - scoreOf(left))) {
    const columns = table.columns.filter((one) => isAskable(table, one));
    const isVaried = ({ name }: Shape): boolean => ASKED_ABOUT.test(snakeCase(name));
    const column =
      columns.find((one) => isVaried(one) && one.type !== 'timestamp') ??
      columns.find(({ choices }) => !choices) ??
      columns[0];
    if (column) return { table, column };
  }
  return undefined;
}

function isAskable({ key, links, outline }: LaidTable, column: Shape): boolean {
  const { name, type, isHidden } = column;
  const isLink = links.some(({ from }) => from.includes(column));
  const isValue = type !== 'any' && type !== 'boolean' && name !== (outline.version ?? 'version');
  return (
    isValue &&
    !isHidden &&
    !isLink &&
    !key.includes(column) &&
    !nullShare(column) &&
    !isTruth(name) &&
    canBeNamed([...key, column])
  );
}

/** In a wording, as `record.column`. */
function canBeNamed(columns: readonly Shape[]): boolean {
  return columns.every(({ name }) => /^[a-z_]\w*$/i.test(name));
}

function toolsFor(
  tables: readonly LaidTable[],
  about: LaidTable | undefined,
): Map<string, JsonObject> {
  const owned = tables.filter(({ isShared }) => !isShared);
  const linked = owned.flatMap(({ links }) => links.map(({ target }) => target));
  const nearest = new Set([...owned.slice(0, 1), ...(about ? [about] : []), ...owned, ...linked]);
  const names = new UniqueNames('_');
  const tools = new Map<string, JsonObject>();
  const add = (verb: string, noun: string, tool: JsonObject): void =>
    void tools.set(names.claim(`${verb}_${plainName(noun)}`), tool);
  for (const table of [...nearest]
    .filter(({ outline }) => !outline.isHidden)
    .slice(0, MOST_TABLES_WITH_TOOLS)) {
    const { name, noun, parent, isShared } = table;
    add('get', noun, { get: name });
    const by = parent?.from.map((column) => column.name) ?? [];
    if (!parent || isShared || parent.from.some(({ isHidden }) => isHidden)) continue;
    add('search', snakeCase(name), { search: name, by: by.length > 1 ? by : by.join() });
  }
  return tools;
}

function firstJob({ name, noun, key }: LaidTable, column: Shape): JsonObject {
  const record =
    /^(policy|target|actor|outcome|type|list|map|package|return|import|function|namespace)$/.test(
      noun,
    )
      ? `the_${noun}`
      : plainName(noun);
  const asked = snakeCase(column.name)
    .replace(/_on$/, '_date')
    .replace(/_at$/, '_time')
    .replace(/^born_/, 'birth_')
    .replace(/^(start|end)s_/, '$1_')
    .replace(/(_in)?_(cents|ms|seconds|minutes|kg|km)$/, '_in_$2');
  const [thing, fact] = [noun, asked].map((text) => text.replaceAll('_', ' '));
  const id = key.map((part) => `{${memberOf(record, part.name)}}`).join(' / ');
  return {
    records: { [record]: name },
    jobs: {
      [`tell_${plainName(asked)}`]: {
        about: record,
        wordings: [
          `What is the ${fact} of ${thing} ${id}?`,
          `{Please look up|Look up|Find} ${thing} ${id}, and tell me its ${fact}.`,
        ],
        answer: `{${memberOf(record, column.name)}}`,
      },
    },
  };
}

/** Fit for a tool's name and for an expression. */
function plainName(name: string): string {
  const plain = name
    .normalize('NFD')
    .replace(/[^a-z\d_]/g, '')
    .replace(/^[\d_]+/, '');
  return plain.slice(0, 50) || 'record';
}
