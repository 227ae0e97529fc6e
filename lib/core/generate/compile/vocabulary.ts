import { own, unique } from '../../collections';
import { checkNames, type Shape } from '../../engine/contract/unknown-names';
import type { DomainFile } from '../../format/domain';
import type { DomainWords } from '../../format/domain-tables';
import type { RecordSource } from '../../format/domain-work';
import type { JsonObject } from '../../format/json';
import { nodesOf, pathOf } from '../../engine/cel/syntax';
import { forAll, hint, refuse, type Path } from '../rows/problems';
import type { TableDefinition } from '../rows/table';
import { Formula } from './formula';
import { NamedValue } from './named-value';
import { isHidden, keyNamesOf, type Tables } from './tables';

export const EVERYWHERE = ['policy', 'today', 'now'];
/** What steps, changes and answers also see. */
export const OF_A_VERDICT = ['outcome', 'reason_code', 'explanation'];
const RESERVED = [...EVERYWHERE, ...OF_A_VERDICT, 'each', 'args', 'target', 'actor', 'ids'];
const MOST_NAMES = 200;

export interface RecordName {
  name: string;
  path: Path;
  table: TableDefinition;
  isList: boolean;
  /** The values that its rows have. Undefined for a record that only a job can give. */
  where: Map<string, Formula> | undefined;
  filter?: Formula | undefined;
  /** Where it is the row that a link points at. */
  link?: { from: string; column: string } | undefined;
}

export interface ColumnUse {
  table: TableDefinition;
  column: string;
}

/** The names that a domain's expressions may use: its records, and its `let` values. */
export class Vocabulary {
  readonly records = new Map<string, RecordName>();
  readonly values = new Map<string, Formula>();
  private readonly uses = new Map<Formula, ColumnUse[]>();
  readonly words: DomainWords;
  private readonly limits: JsonObject;

  constructor(
    readonly tables: Tables,
    file: DomainFile,
  ) {
    this.words = file.words ?? {};
    this.limits = Object.fromEntries(
      Object.values(file.policies).flatMap(({ limits }) => Object.entries(limits)),
    );
    const claim = (section: string, name: string): Path => {
      const path = [section, name];
      if (!/^[a-z_]\w*$/i.test(name)) refuse(path, 'a name has only letters, digits and _');
      if (RESERVED.includes(name)) refuse(path, `the name "${name}" is reserved`);
      if (this.records.has(name)) refuse(path, 'a record has this name');
      if (this.names.length >= MOST_NAMES) refuse(path, `there may be ${MOST_NAMES} names at most`);
      return path;
    };
    for (const [name, source] of Object.entries(file.records)) {
      this.records.set(name, this.recordFrom(name, source, claim('records', name)));
    }
    forAll(Object.entries(file.let), ([name, source]) => {
      this.values.set(name, new NamedValue(claim('let', name), source, Object.keys(file.let)));
    });
    forAll(this.values.values(), (formula) => this.check(formula, {}));
    forAll(this.records.values(), ({ where, filter, table }) => {
      for (const formula of where?.values() ?? []) this.check(formula, {});
      if (filter) this.check(filter, { each: table });
    });
  }

  get names(): string[] {
    return [...this.records.keys(), ...this.values.keys()];
  }

  record(name: string, path: Path): RecordName {
    const record = this.records.get(name);
    return record ?? refuse(path, `there is no record "${name}"${hint(name, this.records.keys())}`);
  }

  /** `extra` gives further names, each with its table if it is a row. */
  formula(path: Path, source: string, extra: ExtraNames = {}): Formula {
    const formula = new Formula(path, source);
    this.check(formula, extra);
    return formula;
  }

  columnsIn(formula: Formula): ColumnUse[] {
    return this.uses.get(formula) ?? [];
  }

  /** The row that a column of a record points at. */
  linked(name: string, path: Path, from: RecordName, column: string): RecordName {
    const target = own(from.table.links, this.tables.column(from.table, column, path));
    if (from.isList) refuse(path, `${from.name} is a list. A link is followed from one row`);
    if (target === undefined) refuse(path, `${from.table.name}.${column} is no link`);
    const table = this.tables.named(target, path);
    const value = new Formula(path, memberOf(from.name, column));
    const where = new Map([[onlyKey(table, path), value]]);
    return { name, path, table, isList: false, where, link: { from: from.name, column } };
  }

  private recordFrom(name: string, source: RecordSource, path: Path): RecordName {
    const { tables } = this;
    if (typeof source === 'string') {
      const [, from = '', column] = /^(\w+)\.(.+)$/.exec(source) ?? [];
      if (column !== undefined) return this.linked(name, path, this.record(from, path), column);
      return { name, path, table: tables.named(source, path), isList: false, where: undefined };
    }
    const table = tables.named(source.table, [...path, 'table']);
    const where = new Map<string, Formula>();
    if (source.of !== undefined) {
      const at = [...path, 'of'];
      const parent = this.record(source.of, at);
      const [column, other] = tables.linksTo(table, parent.table);
      if (parent.isList) refuse(at, `${parent.name} is a list, and "of" takes one row`);
      if (column === undefined || other !== undefined) {
        const links = other === undefined ? 'no link' : 'several links';
        refuse(at, `${table.name} has ${links} to ${parent.table.name}. Use "where"`);
      }
      where.set(column, new Formula(at, memberOf(parent.name, onlyKey(parent.table, at))));
    }
    for (const [column, value] of Object.entries(source.where ?? {})) {
      const at = [...path, 'where', column];
      where.set(tables.column(table, column, at), new Formula(at, value));
    }
    const isOwn = [...where.keys()].some((column) => tables.isPrivate(table, column));
    if (!isOwn && table.fixedRows === undefined) {
      refuse(path, 'it would hold the rows of other customers. Give "of", or a link in "where"');
    }
    const filter =
      source.filter === undefined ? undefined : new Formula([...path, 'filter'], source.filter);
    return { name, path, table, isList: !source.first, where, filter };
  }

  private check(formula: Formula, extra: ExtraNames): void {
    const used: ColumnUse[] = [];
    const shapeOf = (table: TableDefinition, isList: boolean): Shape => ({
      isList,
      schema: {
        name: table.name,
        has: (column) =>
          own(table.columns, column) !== undefined && used.push({ table, column }) > 0,
        hintAt: (column) => hint(column, Object.keys(table.columns)),
      },
    });
    const shapes = new Map<string, Shape>();
    for (const name of [...EVERYWHERE, ...this.values.keys()]) shapes.set(name, undefined);
    for (const { name, table, isList } of this.records.values()) {
      shapes.set(name, shapeOf(table, isList));
    }
    for (const [name, table] of Object.entries(extra)) {
      shapes.set(name, table && shapeOf(table, false));
    }
    const unknown = formula.names.find((name) => !shapes.has(name)) ?? '';
    checkNames(formula.ast, shapes, (reason) => {
      const isName = reason.includes(`variable "${unknown}"`);
      refuse(formula.path, isName ? reason + hint(unknown, this.names) : reason);
    });
    for (const limit of limitsIn(formula)) {
      if (Object.hasOwn(this.limits, limit)) continue;
      const known = Object.keys(this.limits);
      refuse(formula.path, `no policy has the limit "${limit}"${hint(limit, known)}`);
    }
    this.uses.set(formula, used);
  }

  /** An agent must be able to come by all that it decides on. */
  requireVisible(formula: Formula): void {
    for (const { table, column } of this.columnsIn(formula)) {
      if (!isHidden(table, column) || this.tables.writtenIn(table).includes(column)) continue;
      const message = `${table.name}.${column} is hidden, and no visible column is made from it so as to tell its values apart`;
      refuse(formula.path, message);
    }
  }
}

export type ExtraNames = Readonly<Record<string, TableDefinition | undefined>>;

/** The members of `policy` that an expression names. */
export function limitsIn({ ast }: Formula): string[] {
  const paths = nodesOf(ast).map(pathOf);
  return unique(paths.flatMap((path) => (path?.[0] === 'policy' && path[1] ? [path[1]] : [])));
}

/** CEL for a row's column, whatever its name. */
export function memberOf(row: string, column: string): string {
  return /^[a-z_]\w*$/i.test(column) ? `${row}.${column}` : `${row}[${JSON.stringify(column)}]`;
}

function onlyKey(table: TableDefinition, path: Path): string {
  const [key = '', other] = keyNamesOf(table);
  return other === undefined ? key : refuse(path, `${table.name} has a composite key. Use "where"`);
}
