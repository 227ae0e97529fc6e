import { InputError } from '../../errors';
import { currencyColumnsFor } from '../../format/money';
import { singular, snakeCase, subjectOf } from '../../format/names';
import { safeTableName, UniqueNames } from '../../import/names';
import type { Shape, TableOutline } from './outline';

const MOST_TABLES = 300;
/** The likeliest first. */
const CUSTOMERS =
  'customer client patient member user guest student passenger tenant account subscriber shipper buyer person'.split(
    ' ',
  );
const LOOKUP_COLUMNS = 3;
/** A table with fewer rows than this share of the largest's is a catalogue. */
const SMALL_SHARE = 0.02;

export interface LaidLink {
  from: Shape[];
  target: LaidTable;
  to: Shape[];
}

export interface LaidTable {
  name: string;
  /** As `invoice_line`. */
  noun: string;
  outline: TableOutline;
  columns: Shape[];
  key: Shape[];
  links: LaidLink[];
  /** The link to the row that it is made for. */
  parent?: LaidLink | undefined;
  isShared: boolean;
}

/** Decides which table is the customer's, which hang from it, and which all customers share. */
export function layOut(outlines: readonly TableOutline[], notes: string[]): LaidTable[] {
  if (outlines.length === 0) throw new InputError('it has no tables');
  if (outlines.length > MOST_TABLES) {
    throw new InputError(
      `it has ${outlines.length} tables. Keep the ${MOST_TABLES} that matter most, or fewer`,
    );
  }
  const names = new UniqueNames('_');
  const tables = outlines.map((outline) =>
    tableOf(outline, names.claim(safeTableName(outline.name)), notes),
  );
  for (const table of tables) if (table.key.length === 0) addKey(table, 'has no key', notes);
  for (const table of tables) resolveLinks(table, tables, notes);
  if (tables.every(({ links }) => links.length === 0)) guessLinks(tables, notes);
  for (const table of tables) dropKeyCircles(table, notes);

  for (const table of tables) addCurrency(table, notes);

  const customer = customerAmong(tables);
  const owned = [customer, ...descendantsOf(customer, tables)];
  for (const table of owned) table.isShared = false;
  // In this order each has a parent that is already placed, and may then move further down.
  for (const [at, table] of owned.entries()) {
    table.parent = table.links.find(({ target }) => owned.slice(0, at).includes(target));
  }
  for (const table of tables) if (table !== customer) table.parent = bestParent(table);
  owned.sort((left, right) => depthOf(left) - depthOf(right));
  for (const table of owned) {
    const isFree = (column: Shape): boolean =>
      canBeId(column) && !table.links.some(({ from }) => from.includes(column));
    if (!holdsParentsKey(table) && !table.key.some(isFree))
      addKey(table, "has a key that two customers' rows could share", notes);
  }
  notes.unshift(
    `${customer.name} is taken as the customers' table. They all share the tables that have "rows".`,
  );
  return [...owned, ...tables.filter(({ isShared }) => isShared)];
}

/** Its key then need be unique only among the rows of one parent. */
export function holdsParentsKey({ parent, key }: LaidTable): boolean {
  if (!parent) return false;
  const { from, to, target } = parent;
  return from.every((one) => key.includes(one)) && target.key.every((one) => to.includes(one));
}

export function canBeId({ type }: Shape): boolean {
  return type === 'string' || type === 'integer';
}

export function depthOf({ parent }: LaidTable): number {
  return parent ? depthOf(parent.target) + 1 : 0;
}

export function descendantsOf(top: LaidTable, tables: readonly LaidTable[]): LaidTable[] {
  const reached = new Set([top]);
  for (const one of reached) {
    for (const table of tables)
      if (table.links.some(({ target }) => target === one)) reached.add(table);
  }
  return [...reached].slice(1);
}

function tableOf(outline: TableOutline, name: string, notes: string[]): LaidTable {
  if (name !== outline.name) notes.push(`The table "${outline.name}" is named ${name}.`);
  const columns = outline.columns.filter(
    (column) => column.name.trim() !== '' && column.name !== '__proto__',
  );
  const table = {
    name,
    noun: singular(snakeCase(name)),
    outline,
    columns,
    key: [],
    links: [],
    isShared: true,
  };
  const key = named(table, outline.key) ?? [];
  for (const column of key) {
    // Oracle's ids are NUMBER, and a key cannot be hidden or nested.
    const type = { number: 'integer', any: 'string' } as const;
    if (column.type === 'number' || column.type === 'any') column.type = type[column.type];
    Object.assign(column, { isHidden: false, fields: undefined, item: undefined });
  }
  return { ...table, key };
}

function named({ columns }: LaidTable, names: readonly string[]): Shape[] | undefined {
  const found = names.flatMap(
    (name) =>
      columns.find((column) => column.name === name) ??
      columns.find((column) => column.name.toLowerCase() === name.toLowerCase()) ??
      [],
  );
  return new Set(found).size === names.length ? found : undefined;
}

function addKey(table: LaidTable, why: string, notes: string[]): void {
  const name = new UniqueNames(
    '_',
    table.columns.map((column) => column.name),
  ).claim(/^[a-z]\w*$/.test(table.noun) ? `${table.noun}_id` : 'row_id');
  table.key = [{ name, type: 'string', sample: [] }];
  table.columns.unshift(...table.key);
  notes.push(`${table.name} ${why}, so it is given ${name}.`);
}

/** The checks ask for one beside any amount in cents. */
function addCurrency({ name, columns }: LaidTable, notes: string[]): void {
  const has = (wanted: string): boolean =>
    columns.some((one) => one.name.toLowerCase() === wanted.toLowerCase());
  const at = columns.findIndex(
    (one) => one.name.endsWith('_cents') && !currencyColumnsFor(one.name).some(has),
  );
  if (at < 0) return;
  columns.splice(at + 1, 0, { name: 'currency', type: 'string', sample: [] });
  notes.push(`${name} has an amount in cents, so it is given a currency.`);
}

function resolveLinks(table: LaidTable, tables: readonly LaidTable[], notes: string[]): void {
  for (const reference of table.outline.references) {
    const target = tables.find(
      ({ outline }) => outline.name.toLowerCase() === reference.table.toLowerCase(),
    );
    const from = named(table, reference.from) ?? [];
    const to = target && (reference.to.length > 0 ? named(target, reference.to) : target.key);
    if (target && from.length > 0 && from.length === to?.length) {
      table.links.push({ from, target, to });
      continue;
    }
    const why = target ? 'which has no such key' : 'which is not among the tables';
    notes.push(
      `${table.name}.${reference.from.join(', ')} is no link: it points at ${reference.table}, ${why}.`,
    );
  }
}

function guessLinks(tables: readonly LaidTable[], notes: string[]): void {
  for (const table of tables) {
    for (const column of table.columns.filter(({ name }) => /._id$/.test(snakeCase(name)))) {
      const target = tables.find(
        ({ noun, key }) => noun === subjectOf(column.name) && key.length === 1,
      );
      if (target && target !== table) table.links.push({ from: [column], target, to: target.key });
    }
  }
  if (tables.some(({ links }) => links.length > 0)) {
    notes.push('It declares no links, so they are guessed from the names of columns.');
  }
}

/** A link that fills a column which links hold cannot lead back to its own table. */
function dropKeyCircles(table: LaidTable, notes: string[]): void {
  const leadsBack = (start: LaidLink): boolean => {
    const reached = new Set([start]);
    for (const { target, to } of reached) {
      for (const next of target.links.filter(({ from }) => from.some((one) => to.includes(one)))) {
        if (next === start) return true;
        reached.add(next);
      }
    }
    return false;
  };
  for (const link of [...table.links]) {
    const filled = link.from.filter((one, at) => one !== link.to[at]);
    const isInKey =
      link.target === table &&
      (filled.length === 0 || filled.some((one) => table.key.includes(one)));
    if (link.target === table && !isInKey && link.from.some((one) => !link.to.includes(one)))
      continue;
    if (!isInKey && !leadsBack(link)) continue;
    table.links = table.links.filter((one) => one !== link);
    notes.push(
      `${table.name}.${link.from.map(({ name }) => name).join(', ')} is no link: its key would depend on itself.`,
    );
  }
}

function customerAmong(tables: readonly LaidTable[]): LaidTable {
  const largest = Math.max(...tables.map(({ outline }) => outline.rows ?? 0));
  const scoreOf = (table: LaidTable): number => {
    const { noun, columns, outline } = table;
    const below = descendantsOf(table, tables).length;
    const place = CUSTOMERS.findIndex((word) => noun === word || noun === `tbl_${word}`);
    const isSmall = outline.rows !== undefined && outline.rows < largest * SMALL_SHARE;
    const isCatalogue = columns.length <= LOOKUP_COLUMNS || isSmall;
    const byName = place >= 0 && below > 0 ? 3 * MOST_TABLES - place : 0;
    return (
      byName +
      (isCatalogue ? 0 : MOST_TABLES) * Number(byName === 0) +
      below / 100 -
      (outline.isHidden ? 1e4 : 0)
    );
  };
  const scores = tables.map(scoreOf);
  let customer = tables[scores.indexOf(Math.max(...scores))] ?? never();
  // A row that only extends another, under the same key, hangs from that one.
  for (let link = extended(customer); link; link = extended(customer)) customer = link.target;
  return customer;
}

/** The link that is the whole of its key. */
export function extended({ links, key }: LaidTable): LaidLink | undefined {
  return links.find(
    ({ from, to, target }) =>
      key.every((one) => from.includes(one)) && to.every((one) => target.key.includes(one)),
  );
}

function bestParent(table: LaidTable): LaidLink | undefined {
  const isAbove = (other: LaidTable | undefined): boolean =>
    other !== undefined && (other === table || isAbove(other.parent?.target));
  const isInKey = ({ from }: LaidLink): boolean => from.every((one) => table.key.includes(one));
  const isFilled = ({ from }: LaidLink): boolean =>
    from.every(
      ({ isRequired, sample }) =>
        isRequired === true || (sample.length > 0 && !sample.includes(null)),
    );
  const scoreOf = (link: LaidLink): number =>
    Number(isInKey(link)) * 1_000 + Number(isFilled(link)) * 500 + depthOf(link.target);
  return table.links
    .filter((link) => link.target.isShared === table.isShared && !isAbove(link.target))
    .filter((link) => !table.isShared || isInKey(link))
    .sort((left, right) => scoreOf(right) - scoreOf(left))[0];
}

function never(): never {
  throw new Error('There is no table.');
}
