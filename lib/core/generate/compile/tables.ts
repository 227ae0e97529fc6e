import { getOrInsert, own } from '../../collections';
import type { DomainTables, DomainWords } from '../../format/domain-tables';
import { isJsonObject, stringifyJson, type Json, type JsonObject } from '../../format/json';
import type { Key, KeyPart } from '../../format/values';
import type { RowMaker } from '../rows/maker';
import { hint, refuse, type Path } from '../rows/problems';
import type { TableDefinition } from '../rows/table';
import { piecesOf } from '../rows/templates';
import { CEL_TEXT } from '../../engine/cel/syntax';

/** In a template's hole, a bar that is no part of CEL's `||`. */
export const ALTERNATIVES = /(?<!\|)\|(?!\|)/;

export function keyNamesOf({ key }: TableDefinition): string[] {
  return typeof key === 'string' ? [key] : key;
}

export function keyIn(table: TableDefinition, row: JsonObject): Key {
  const parts = keyNamesOf(table).map((name) => row[name] as KeyPart);
  return parts.length === 1 ? (parts[0] ?? '') : parts;
}

/** A key as the values of its columns. */
export function matchOf(table: TableDefinition, key: Json): JsonObject {
  const parts = Array.isArray(key) ? key : [key];
  return Object.fromEntries(keyNamesOf(table).map((name, at) => [name, parts[at] ?? null]));
}

export function isHidden({ hidden }: TableDefinition, column: string): boolean {
  return hidden === true || (hidden?.includes(column) ?? false);
}

/** What the rest of a domain asks about its tables. */
export class Tables {
  private readonly byName: Map<string, TableDefinition>;
  private readonly inTexts = new Map<TableDefinition, string[]>();

  constructor(
    readonly maker: RowMaker,
    private readonly written: DomainTables,
    private readonly words: DomainWords = {},
  ) {
    this.byName = new Map(maker.tables.map((table) => [table.name, table]));
  }

  get all(): TableDefinition[] {
    return this.maker.tables;
  }

  named(name: string, path: Path = ['tables']): TableDefinition {
    const table = this.byName.get(name);
    return table ?? refuse(path, `there is no table "${name}"${hint(name, this.byName.keys())}`);
  }

  column(table: TableDefinition, name: string, path: Path): string {
    if (own(table.columns, name)) return name;
    const known = Object.keys(table.columns);
    return refuse(path, `${table.name} has no column "${name}"${hint(name, known)}`);
  }

  /** A column, or a `let` that columns are made from. */
  settable(table: TableDefinition, name: string, path: Path): string {
    const { let: unwritten = {} } = own(this.written, table.name) ?? {};
    return Object.hasOwn(unwritten, name) ? name : this.column(table, name, path);
  }

  /** Whether an expression says how many rows it has, so that no other number would be right. */
  hasComputedCount(table: string): boolean {
    return typeof own(this.written, table)?.count === 'string';
  }

  /** Where a column only repeats a value of a linked row: the link's name, and that value's. */
  copiedFrom(table: string, column: string): [link: string, name: string] | undefined {
    const written = own(own(this.written, table)?.columns, column);
    const source = isJsonObject(written) && typeof written.value === 'string' ? written.value : '';
    const [, link, name] = /^(\w+)\.(\w+)$/.exec(source) ?? [];
    return link && name ? [link, name] : undefined;
  }

  /** The columns of one table that hold the key of another. */
  linksTo(from: TableDefinition, to: TableDefinition): string[] {
    return Object.keys(from.columns).filter((column) => own(from.links, column) === to.name);
  }

  /** The table for each of whose rows these are made. */
  parentOf({ name }: TableDefinition): TableDefinition | undefined {
    return this.byName.get(own(this.written, name)?.per ?? '');
  }

  /** The table whose rows a computed column adds up or counts, if it does. */
  summedIn(table: TableDefinition, column: string): string | undefined {
    const written = own(own(this.written, table.name)?.columns, column);
    const source = isJsonObject(written) && typeof written.value === 'string' ? written.value : '';
    const words = /\b(sum|size)\(/.test(source) ? source.split(/\W/) : [];
    return words.find((word) => own(this.written, word)?.per === table.name);
  }

  /** Whether rows with one value in this column all belong to one customer. */
  isPrivate(table: TableDefinition, column: string): boolean {
    const linked = this.byName.get(own(table.links, column) ?? '');
    if (linked) return linked.fixedRows === undefined;
    return table.key === column || this.maker.isUnique(table.name, column);
  }

  /** The hidden columns whose values go into visible ones, such as the text of a note. */
  writtenIn(table: TableDefinition): string[] {
    return getOrInsert(this.inTexts, table, () => {
      const { columns = {}, let: unwritten = {} } = own(this.written, table.name) ?? {};
      const names = Object.keys(columns);
      const reached = new Set(names.filter((name) => !isHidden(table, name)));
      for (const name of reached) {
        const text = own(this.words, name);
        const sources = [own(columns, name), own(unwritten, name), text && { text }];
        for (const source of sources.flatMap(namesIn)) reached.add(source);
      }
      return names.filter((name) => isHidden(table, name) && reached.has(name));
    });
  }

  /** As `table.column`, the visible texts with a hole for a hidden text. */
  quotingIn(table: TableDefinition): string[] {
    const texts = this.writtenIn(table).filter((name) => table.columns[name] === 'string');
    const { columns = {} } = own(this.written, table.name) ?? {};
    return Object.entries(columns).flatMap(([name, form]) => {
      const holes = stringifyJson(form).match(/(?<=\{)\w+(?=[:}])/g) ?? [];
      const isQuoting = !isHidden(table, name) && holes.some((hole) => texts.includes(hole));
      return isQuoting ? `${table.name}.${name}` : [];
    });
  }

  /** The texts that a column is drawn from, where it is a plain choice. */
  choicesOf(table: TableDefinition, column: string): string[] {
    const written = own(own(this.written, table.name)?.columns, column);
    const choices = isJsonObject(written) ? (written.one_of ?? []) : written;
    const values = isJsonObject(choices) ? Object.keys(choices) : choices;
    return Array.isArray(values) ? values.filter((one) => typeof one === 'string') : [];
  }
}

/** The words in the expressions of a column's form. A choice or a text's prose has none. */
function namesIn(form: unknown): string[] {
  if (!isJsonObject(form)) return [];
  return Object.entries(form).flatMap(([field, value]) => {
    if (field === 'one_of' || field === 'description') return [];
    if (field === 'by' && hasSharedText(form.cases)) return [];
    if (field === 'list') return namesIn(value);
    if (isJsonObject(value)) return Object.values(value).flatMap(namesIn);
    const texts = [value].flat().filter((one) => typeof one === 'string');
    const code = field === 'text' ? texts.flatMap(holesIn) : texts;
    return code.flatMap((one) => one.replace(CEL_TEXT, '').split(/\W+/));
  });
}

/** Where both of two cases may give one text, a reader cannot tell which it was. */
function hasSharedText(cases: Json | undefined): boolean {
  const [one = [], other = [], third] = Object.values(isJsonObject(cases) ? cases : {}).map(
    (form) => [isJsonObject(form) ? (form.text ?? form.one_of ?? []) : form].flat(),
  );
  return !third && one.some((text) => other.includes(text));
}

function holesIn(text: string): string[] {
  const holes = piecesOf(text, []).filter((_, at) => at % 2 === 1);
  return holes.flatMap((hole) => (ALTERNATIVES.test(hole) ? holesIn(hole) : hole));
}
