import { utf8 } from '../bytes';
import { memoize } from '../cache';
import { headlineOf, InputError, messageOf } from '../errors';
import { queryNumber, type Cell, type SqlConnection } from '../sql/connection';
import { quoteName, quoteText } from '../sql/quote';
import { columnId, kindOfType, type Column } from '../tables/column';
import { RAISED } from './json-macros';
import { withArrows, withJsonSupport } from './json-support';
import { calledNames, codeOf } from './sql-text';

export interface Relation {
  name: string;
  sqlName: string;
  /** Under names that SQL can tell apart. */
  columns: Column[];
  /** Where this is a view that lays a few rows over a table: that table. */
  stored?: Pick<Relation, 'sqlName' | 'columns'>;
}

/** The others read files, run more SQL, or change how DuckDB logs and stores. */
const HARMLESS_TABLE_FUNCTIONS = [
  'generate_series',
  'histogram',
  'json_each',
  'json_tree',
  'range',
  'repeat',
  'repeat_row',
  'unnest',
];
/** A scalar function that binds the SQL in its argument, and so would look at files. */
const BINDS_SQL = 'json_serialize_plan';
/** These list Waybill's own tables, under generated names. */
const CATALOGUE =
  /\b(?:(?:information_schema|pg_catalog)"?\s*\.|(?:duckdb_(?:tables|columns|views|indexes|constraints)|sqlite_(?:temp_)?(?:master|schema)|pg_(?:tables|class|attribute|views))\b(?!\s*\()|(?:show|describe|desc)\s+(?:all\s+)?tables\b|\(\s*(?:show|describe)(?:\s+all)?\s*\))/i;
/** The command line's DuckDB has json and icu built in, and the browser's has not. */
const NEEDS_EXTENSION =
  /^Catalog Error: .* with name "?([^\s"]+)"? is not in the catalog, but it exists in the (\w+) extension[^]*/;
const ABOUT_TIME_ZONES = /^[\w ]+ Error: .*(time ?zone|timestamptz|not UTC|\bicu\b)/i;
/** Without icu, trying to cast a time in a named zone gives null and no error. */
const TRIES_TIME_ZONES = /\btry(_cast)?\s*\([^]*\b(timestamptz|time\s+zone)\b/i;
const NEEDS_ICU = `work with time zones, which are in DuckDB's icu extension.`;
const LINE_END = /\r\n?|\n/;
const ABOUT_TEXT = /^Binder Error: .*\bVARCHAR\b/;
const CANDIDATES = /\n\s*Candidate functions:(\n\t.*)*/;
const LOCATION = /\s*\nLINE (\d+):[^]*$/;

/** Why a user's query failed. Only this file reads DuckDB's words for that. */
export class QueryError extends InputError {
  /** `text-type` is a value of text where another type is needed. */
  constructor(
    message: string,
    readonly code?: 'needs-terminal' | 'text-type',
  ) {
    super(message);
  }

  get oneLine(): string {
    return this.message.replace(CANDIDATES, '').replace(/\s*\n\s*/g, ' ');
  }

  get firstSentence(): string {
    return headlineOf(this).replace(/^\w+ Error: |\..*/g, '');
  }
}

function needsTerminal(ability: string): QueryError {
  return new QueryError(`Only the command line can ${ability}`, 'needs-terminal');
}

/**
 * A user's or a release's SELECT. It reaches DuckDB as a string inside `query()`, whose own parser
 * accepts one SELECT and nothing else, so the text can neither write nor escape its brackets.
 */
export class ReadOnlyQuery {
  private constructor(
    private readonly sql: SqlConnection,
    /** As it was typed, for messages. */
    private readonly typed: string,
    /** As DuckDB gets it, with everything in the same place. */
    private readonly text: string,
    private readonly tables: string,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** Rejects with an `InputError` where the text calls a function that is not allowed. */
  static async prepare(
    sql: SqlConnection,
    text: string,
    relations: readonly Relation[],
    signal?: AbortSignal,
  ): Promise<ReadOnlyQuery> {
    if (text.includes('\0')) throw new QueryError('The query holds a NUL character.');
    if (/^[\s;]*$/.test(codeOf(text))) throw new QueryError('The query is empty.');
    if (/\bu&"/i.test(text)) throw new QueryError('A name may not be written with U& escapes.');
    if (CATALOGUE.test(codeOf(text))) {
      throw new QueryError(
        "The engine's catalogue does not describe the release. Use SHOW TABLES on its own, or DESCRIBE and a table's name.",
      );
    }
    await refuseUnsafeCalls(sql, text);
    if (TRIES_TIME_ZONES.test(codeOf(text)) && (await lacksIcu(sql)))
      throw needsTerminal(NEEDS_ICU);
    const runnable = await withJsonSupport(sql, text);
    const definitions = relations.map(definitionOf).join(', ');
    return new ReadOnlyQuery(sql, text, runnable, definitions && `WITH ${definitions}`, signal);
  }

  /** Its result's columns. In `run`, each is under its `id`. */
  async columns(): Promise<Column[]> {
    let described: Cell[][];
    try {
      described = await this.sql.query(`DESCRIBE ${this.select()}`, this.signal);
    } catch (error) {
      throw await this.explain(error, await this.lineOfStaticError(error));
    }
    return described.map(([name, type], index) => ({
      name: withArrows(name ?? ''),
      id: columnId(index),
      kind: kindOfType(type ?? ''),
      type: type ?? '',
    }));
  }

  /** It needs no columns, and so saves a statement where there are mostly no rows. */
  async isEmpty(): Promise<boolean> {
    return (await this.run([], (rows) => `SELECT 1 FROM ${rows} LIMIT 1`)).length === 0;
  }

  /** Runs a statement of our own, which `around` builds from the query's rows as a relation. */
  async run(columns: readonly Column[], around: (rows: string) => string): Promise<Cell[][]> {
    const ids = columns.map(({ id }) => id).join(', ');
    const rows = `(${this.select()}) AS result${ids && `(${ids})`}`;
    // An error in a value is located by its offset in the user's text, so blanks take that room.
    const blanks = this.text.replace(/[^\n\r]+/g, (line) => ' '.repeat(utf8(line).length));
    try {
      return await this.sql.query(`${blanks}\n${around(rows)}`, this.signal);
    } catch (error) {
      throw await this.explain(error, lineIn(error));
    }
  }

  private select(text = this.text): string {
    return `${this.tables} SELECT * FROM query(${quoteText(text)})`;
  }

  /** `query()` hides where in the text an error is. */
  private async lineOfStaticError(error: unknown): Promise<number | undefined> {
    const headline = headlineOf(error);
    if (headline.startsWith('Parser Error: syntax error')) return this.lineOfSyntaxError(headline);
    if (!/^(Binder|Catalog) Error/.test(headline)) return undefined;

    // To have come this far, the text has been parsed as a single SELECT, and can stand in brackets.
    const before = `DESCRIBE ${this.tables} SELECT * FROM (\n`;
    const select = this.text.replace(/;[\s;]*(?:--[^\n]*(?:\n\s*|$))*$/, '');
    const again = await this.failureOf(`${before}${select}\n)`);
    const line = headlineOf(again) === headline ? lineIn(again) : undefined;
    return line === undefined ? undefined : line - before.split('\n').length + 1;
  }

  /** The first line with which the text so far has the same error. */
  private async lineOfSyntaxError(headline: string): Promise<number> {
    const lines = this.text.trimEnd().split(LINE_END);
    if (headline.endsWith('at end of input')) return lines.length;
    let [low, high] = [1, lines.length];
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const failure = await this.failureOf(
        `DESCRIBE ${this.select(lines.slice(0, middle).join('\n'))}`,
      );
      if (headlineOf(failure) === headline) high = middle;
      else low = middle + 1;
    }
    return low;
  }

  private async failureOf(statement: string): Promise<unknown> {
    try {
      await this.sql.query(statement, this.signal);
      return undefined;
    } catch (error) {
      this.signal?.throwIfAborted();
      return error;
    }
  }

  private async explain(error: unknown, line: number | undefined): Promise<unknown> {
    if (error instanceof Error && /^(Abort|Timeout)Error$/.test(error.name)) return error;
    if (headlineOf(error).includes('Expected a single SELECT statement')) {
      return new QueryError('Only a single SELECT can run here. Queries are read-only.');
    }
    // Without icu, DuckDB knows the type but few of its functions, and does not say why.
    if (ABOUT_TIME_ZONES.test(headlineOf(error)) && (await lacksIcu(this.sql))) {
      return needsTerminal(NEEDS_ICU);
    }
    const shown = line === undefined ? undefined : this.typed.split(LINE_END)[line - 1];
    const place = shown === undefined ? '' : `\n\nLINE ${line ?? 1}: ${shown.trim()}`;
    const text = withArrows(messageOf(error)).replace(LOCATION, '');
    const [, name = '', extension] = NEEDS_EXTENSION.exec(text) ?? [];
    if (extension === 'json')
      return needsTerminal(`use ${name}, which is in DuckDB's json extension.${place}`);
    if (extension)
      return new QueryError(
        `${name} is in DuckDB's ${extension} extension, which Waybill does not have.${place}`,
      );
    // DuckDB's suggestions come from its own catalogue, and its advice is to change settings.
    const message = text
      .replace(RAISED, '$2')
      .replace(/\s*\n(Did you mean "(wb_|pg_|sqlite_|duckdb_|\w+\.)|Possible solutions:)[^]*$/, '');
    if (RAISED.exec(text)?.[1]) return needsTerminal(message + place);
    return new QueryError(message + place, ABOUT_TEXT.test(text) ? 'text-type' : undefined);
  }
}

/** A JSONL or CSV column without values is held as text, but money is known to be an integer. */
function valueSql({ id, name, kind }: Column): string {
  return kind === 'empty' && name.endsWith('_cents') ? 'CAST(NULL AS BIGINT)' : id;
}

function definitionOf({ name, sqlName, columns }: Relation): string {
  const list = columns
    .map((column) => `${valueSql(column)} AS ${quoteName(column.name)}`)
    .join(', ');
  return `${quoteName(name)} AS NOT MATERIALIZED (SELECT ${list || 'NULL AS empty'} FROM main.${sqlName})`;
}

/** Listing DuckDB's functions takes longer than many a query, and an invariant is run often. */
const safeNamesOf = memoize<SqlConnection, [], Set<string>>(
  () => new Set(HARMLESS_TABLE_FUNCTIONS),
);

async function refuseUnsafeCalls(sql: SqlConnection, text: string): Promise<void> {
  const safe = safeNamesOf(sql);
  const called = [...calledNames(text)].filter((name) => !safe.has(name));
  if (called.length === 0) return;
  const [unsafe] = await sql.query(
    `SELECT function_name FROM duckdb_functions()
     WHERE (function_type IN ('table', 'table_macro') OR function_name = '${BINDS_SQL}')
       AND function_name IN (${called.map(quoteText).join(', ')}) ORDER BY 1 LIMIT 1`,
  );
  if (unsafe) {
    throw new QueryError(
      `${unsafe[0] ?? ''}() cannot be used here. A query reads only the release's tables: no files, network or settings.`,
    );
  }
  for (const name of called) safe.add(name);
}

async function lacksIcu(sql: SqlConnection): Promise<boolean> {
  const statement = "SELECT count(*) FROM duckdb_functions() WHERE function_name = 'icu_sort_key'";
  return (await queryNumber(sql, statement)) === 0;
}

function lineIn(error: unknown): number | undefined {
  const line = LOCATION.exec(messageOf(error))?.[1];
  return line === undefined ? undefined : Number(line);
}
