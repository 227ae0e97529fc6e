import { boundsIn, type Bound } from './ddl-bounds';
import { isWord, refusalAt, statementsOf, type Token } from './ddl-tokens';
import type { SqliteColumn, TableSchema } from './schema';

export interface DeclaredColumn extends SqliteColumn {
  /** The values that an enum or a check allows. */
  choices?: string[] | undefined;
  /** The bounds that its checks give. */
  bounds?: Bound[] | undefined;
}

export interface DeclaredTable extends TableSchema {
  columns: DeclaredColumn[];
  /** The columns of each check that is neither a list nor bounds. */
  otherChecks?: string[][];
}

type NamedType = Pick<DeclaredColumn, 'type' | 'choices'>;

const wordsIn = (text: string): string[] => text.split(' ');
const MODIFIERS = wordsIn(
  'or replace global local temp temporary unlogged unique clustered nonclustered',
);
const AFTER_TYPE = wordsIn(
  'not null default primary unique references check constraint collate generated auto_increment identity comment as on',
);
const NO_COLUMN = wordsIn('constraint primary foreign unique check exclude like period');
const INDEXES = wordsIn('key index fulltext spatial');
const TABLE_VERBS = wordsIn(
  'create alter drop lock unlock truncate analyze optimize returns on rename',
);

/**
 * The tables that a script of PostgreSQL, MySQL, SQL Server, Oracle or SQLite declares. Nothing is
 * run, and statements about anything else are passed over.
 */
export function declaredTables(sql: string): DeclaredTable[] {
  const reader = new SchemaReader(sql);
  for (const statement of statementsOf(sql)) {
    // SQL Server needs no semicolon between statements.
    const starts = statement.flatMap((token, at) =>
      at === 0 ||
      isWord(token, 'create') ||
      (isWord(token, 'alter') && isWord(statement[at + 1], 'table'))
        ? [at]
        : [],
    );
    for (const [index, start] of starts.entries()) {
      const tokens = statement.slice(start, starts[index + 1]);
      // What a routine's body creates is no part of the schema.
      if (
        tokens.slice(1, 8).some((one) => isWord(one, 'procedure', 'function', 'trigger')) &&
        !tokens.slice(1, 4).some((one) => isWord(one, 'table'))
      )
        break;
      reader.read(new Cursor(tokens));
    }
  }
  return [...reader.tables.values()].filter(({ columns }) => columns.length > 0);
}

class Cursor {
  private at = 0;

  constructor(readonly tokens: readonly Token[]) {}

  get next(): Token | undefined {
    return this.tokens[this.at];
  }

  get rest(): Token[] {
    return this.tokens.slice(this.at);
  }

  take(): Token | undefined {
    return this.tokens[this.at++];
  }

  /** Takes these words, if they all come next. */
  accept(...words: string[]): boolean {
    const isNext = words.every((word, index) => isWord(this.tokens[this.at + index], word));
    if (isNext) this.at += words.length;
    return isNext;
  }

  skip(...words: string[]): void {
    while (isWord(this.next, ...words)) this.at += 1;
  }

  /** With its schema, if it has one. */
  qualified(): string[] {
    const parts = [this.take()?.text ?? ''];
    while (this.next?.kind === 'sign' && this.next.text === '.') {
      this.at += 1;
      parts.push(this.take()?.text ?? '');
    }
    return parts;
  }

  /** The names in the next brackets, however far on they are. */
  names(): string[] {
    while (this.next && this.next.kind !== 'group') this.at += 1;
    return partsOf(this.take()?.inside ?? []).map(([first]) => first?.text ?? '');
  }
}

class SchemaReader {
  /** By name, in lower case. A second table of one name has its schema's before it. */
  readonly tables = new Map<string, DeclaredTable>();
  private readonly types = new Map<string, NamedType>();
  private readonly schemas = new Map<DeclaredTable, string | undefined>();

  constructor(private readonly sql: string) {}

  read(cursor: Cursor): void {
    const [first, second] = cursor.tokens;
    if (first && isWord(second, 'table') && !isWord(first, ...TABLE_VERBS)) {
      throw refusalAt(this.sql, first.at, `"${first.text} ${second?.text ?? ''}" is no statement`);
    }
    if (cursor.accept('alter', 'table')) this.alter(cursor);
    else if (cursor.accept('drop', 'table')) this.drop(cursor);
    else if (cursor.accept('create')) {
      cursor.skip(...MODIFIERS);
      const isUnique = cursor.tokens.some((token, at) => at < 3 && isWord(token, 'unique'));
      if (cursor.accept('table')) this.create(cursor);
      else if (cursor.accept('type') || cursor.accept('domain')) this.nameType(cursor);
      else if (isUnique) this.index(cursor);
    }
  }

  private create(cursor: Cursor): void {
    cursor.skip('if', 'not', 'exists');
    const [name = '', schema] = cursor.qualified().reverse();
    const body = cursor.take()?.inside;
    // A partition's rows are its parent's, and `#name` is temporary.
    if (!body || name === '#' || cursor.accept('inherits')) return;
    const namesake = this.tables.get(name.toLowerCase());
    const isSecond = namesake && schema !== undefined && this.schemas.get(namesake) !== schema;
    const table: DeclaredTable = {
      name: isSecond ? `${schema}_${name}` : name,
      columns: [],
      primaryKey: [],
      uniqueKeys: [],
      foreignKeys: [],
    };
    this.tables.set(table.name.toLowerCase(), table);
    this.schemas.set(table, schema);
    for (const part of partsOf(body)) this.add(table, new Cursor(part));
  }

  private drop(cursor: Cursor): void {
    cursor.skip('if', 'exists');
    this.tables.delete(this.nameAt(cursor).toLowerCase());
  }

  private alter(cursor: Cursor): void {
    cursor.skip('if', 'exists', 'only');
    const table = this.tables.get(this.nameAt(cursor).toLowerCase());
    if (!table) return;
    for (const part of partsOf(cursor.rest)) {
      const action = new Cursor(part);
      action.skip('with', 'check', 'nocheck');
      if (action.accept('add')) {
        action.skip('column', 'if', 'not', 'exists');
        const items = action.next?.inside ? partsOf(action.next.inside) : [action.rest];
        for (const item of items) this.add(table, new Cursor(item));
      } else if (action.accept('drop', 'column')) {
        action.skip('if', 'exists');
        const column = columnOf(table, action.take()?.text);
        table.columns = table.columns.filter((one) => one !== column);
      } else if (action.accept('rename', 'column')) {
        const [from, , to] = action.rest;
        if (from && to) rename(table, from.text, to.text);
      } else if (action.accept('rename', 'to')) {
        this.renameTable(table, action.qualified().at(-1) ?? '');
      }
    }
  }

  private renameTable(table: DeclaredTable, name: string): void {
    const old = table.name.toLowerCase();
    for (const key of [...this.tables.values()].flatMap(({ foreignKeys }) => foreignKeys)) {
      if (key.table.toLowerCase() === old) key.table = name;
    }
    this.tables.delete(old);
    this.tables.set(name.toLowerCase(), Object.assign(table, { name }));
  }

  private index(cursor: Cursor): void {
    while (cursor.next && !cursor.accept('on')) cursor.take();
    cursor.skip('only');
    const table = this.tables.get(this.nameAt(cursor).toLowerCase());
    const names = cursor.names();
    if (!cursor.rest.some((token) => isWord(token, 'where'))) table?.uniqueKeys.push(names);
  }

  private nameType(cursor: Cursor): void {
    const name = cursor.qualified().at(-1) ?? '';
    cursor.skip('as', 'from');
    this.types.set(name.toLowerCase(), this.typeAt(cursor));
  }

  private nameAt(cursor: Cursor): string {
    const [name = '', schema = ''] = cursor.qualified().reverse();
    return this.tables.get(`${schema}_${name}`.toLowerCase())?.name ?? name;
  }

  private add(table: DeclaredTable, cursor: Cursor): void {
    const [first, second] = cursor.tokens;
    if (!first) return;
    // `key text` is a column, and `KEY by_name (name)` is not.
    const indexed = cursor.tokens.slice(1, 4).find(({ inside }) => inside)?.inside?.[0]?.text;
    const isIndex = isWord(first, ...INDEXES) && columnOf(table, indexed) !== undefined;
    const isPeriod = !isWord(first, 'period') || isWord(second, 'for');
    const isDefault = isWord(first, 'default');
    if (isIndex || isDefault || (isWord(first, ...NO_COLUMN) && isPeriod)) {
      if (!isIndex) this.constrain(table, cursor);
      return;
    }
    const name = cursor.take()?.text ?? '';
    const column = { name, ...this.typeAt(cursor), isRequired: false, defaultValue: '' };
    table.columns = [...table.columns.filter((one) => one !== columnOf(table, name)), column];
    this.constrain(table, cursor, column);
  }

  private typeAt(cursor: Cursor): NamedType {
    const tokens: Token[] = [];
    while (cursor.next && !isWord(cursor.next, ...AFTER_TYPE)) {
      const token = cursor.take();
      if (token?.text === '.') tokens.length = 0;
      else if (token) tokens.push(token);
    }
    const [first, second] = tokens;
    const isList = tokens.some((token) => token.text === '[' || isWord(token, 'array'));
    const named = isList ? undefined : this.types.get(first?.text.toLowerCase() ?? '');
    if (isWord(first, 'enum', 'set'))
      return { type: 'text', choices: textsIn(second?.inside ?? []) };
    const spelt = tokens.map(({ text, inside }) =>
      inside ? `(${inside.map((one) => one.text).join('')})` : ` ${text}`,
    );
    return named ?? { type: isList ? 'json' : spelt.join('').trim() };
  }

  /** The constraints of a column, or of its table. */
  private constrain(table: DeclaredTable, cursor: Cursor, column?: DeclaredColumn): void {
    let from = column ? [column.name] : [];
    const names = (): string[] => (column ? from : cursor.names());
    while (cursor.next) {
      if (cursor.accept('primary', 'key')) table.primaryKey = names();
      else if (cursor.accept('unique')) table.uniqueKeys.push(names());
      else if (cursor.accept('foreign', 'key')) from = names();
      else if (cursor.accept('not', 'null') && column) column.isRequired = true;
      else if (cursor.accept('check')) check(table, flat(cursor.take()?.inside ?? []));
      else if (cursor.accept('references')) {
        const target = this.nameAt(cursor);
        table.foreignKeys.push({
          from,
          table: target,
          to: cursor.rest[0]?.inside ? cursor.names() : [],
        });
      } else cursor.take();
    }
  }
}

function columnOf({ columns }: DeclaredTable, name = ''): DeclaredColumn | undefined {
  return columns.find((column) => column.name.toLowerCase() === name.toLowerCase());
}

function rename(table: DeclaredTable, from: string, to: string): void {
  const column = columnOf(table, from);
  const { primaryKey, uniqueKeys, foreignKeys } = table;
  for (const names of [primaryKey, ...uniqueKeys, ...foreignKeys.map((key) => key.from)]) {
    for (const [at, name] of names.entries()) if (columnOf(table, name) === column) names[at] = to;
  }
  if (column) column.name = to;
}

/** Reads `a IN ('x', 'y')`, `a = ANY (ARRAY['x', 'y'])` and `a = 'x' OR a = 'y'`. */
function check(table: DeclaredTable, tokens: readonly Token[]): void {
  const isCast = (at: number): boolean => tokens[at - 1]?.text === ':';
  const named = tokens.filter(({ kind }, at) => kind !== 'text' && !isCast(at));
  const [column, ...others] = new Set(named.flatMap(({ text }) => columnOf(table, text) ?? []));
  const isOther = (token: Token): boolean =>
    isWord(token, 'not', 'like', 'and', 'all', 'glob', 'regexp', 'between') ||
    (token.kind === 'sign' && '<>!~'.includes(token.text));
  if (!column) return;
  const bounds = others.length === 0 ? boundsIn(tokens, column.name) : [];
  if (others.length === 0) column.bounds = [...(column.bounds ?? []), ...bounds];
  const choices = textsIn(tokens);
  if (others.length === 0 && choices.length > 1 && !tokens.some(isOther)) column.choices = choices;
  else if (bounds.length === 0)
    (table.otherChecks ??= []).push([column, ...others].map(({ name }) => name));
}

function textsIn(tokens: readonly Token[]): string[] {
  return tokens.filter(({ kind }) => kind === 'text').map(({ text }) => text);
}

function flat(tokens: readonly Token[]): Token[] {
  return tokens.flatMap((token) => (token.inside ? flat(token.inside) : [token]));
}

/** Split at its commas. */
function partsOf(tokens: readonly Token[]): Token[][] {
  const parts: Token[][] = [[]];
  for (const token of tokens) {
    if (token.kind === 'sign' && token.text === ',') parts.push([]);
    else parts.at(-1)?.push(token);
  }
  return parts;
}
