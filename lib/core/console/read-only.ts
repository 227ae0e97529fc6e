import { utf8 } from '../bytes';
import { InputError, messageOf } from '../errors';
import type { Cell, SqlConnection } from '../sql/connection';
import { quoteName, quoteText } from '../sql/quote';
import { columnId, kindOfType, type Column } from '../tables/column';
import { calledNames, codeOf } from './sql-text';

/** A table as a query sees it. */
export interface Relation {
  name: string;
  sqlName: string;
  /** Under names that SQL can tell apart. */
  columns: Column[];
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
const LOCATION = /\s*\nLINE (\d+):[^]*$/;

/**
 * A user's or a release's SELECT. It reaches DuckDB as a string inside `query()`, whose own parser
 * accepts one SELECT and nothing else, so the text can neither write nor escape its brackets.
 */
export class ReadOnlyQuery {
  private constructor(
    private readonly sql: SqlConnection,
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
    if (text.includes('\0')) throw new InputError('The query holds a NUL character.');
    if (/^[\s;]*$/.test(codeOf(text))) throw new InputError('The query is empty.');
    if (/\bu&"/i.test(text)) throw new InputError('A name may not be written with U& escapes.');
    await refuseUnsafeCalls(sql, text);
    const definitions = relations.map(definitionOf).join(', ');
    return new ReadOnlyQuery(sql, text, definitions && `WITH ${definitions}`, signal);
  }

  /** Its result's columns. In `run`, each is under its `id`. */
  async columns(): Promise<Column[]> {
    let described: Cell[][];
    try {
      described = await this.sql.query(`DESCRIBE ${this.select()}`, this.signal);
    } catch (error) {
      throw this.explain(error, await this.lineOfStaticError(error));
    }
    return described.map(([name, type], index) => ({
      name: name ?? '',
      id: columnId(index),
      kind: kindOfType(type ?? ''),
      type: type ?? '',
    }));
  }

  /** Runs a statement of our own, which `around` builds from the query's rows as a relation. */
  async run(columns: readonly Column[], around: (rows: string) => string): Promise<Cell[][]> {
    const rows = `(${this.select()}) AS result(${columns.map(({ id }) => id).join(', ')})`;
    // An error in a value is located by its offset in the user's text, so blanks take that room.
    const blanks = this.text.replace(/[^\n\r]+/g, (line) => ' '.repeat(utf8(line).length));
    try {
      return await this.sql.query(`${blanks}\n${around(rows)}`, this.signal);
    } catch (error) {
      throw this.explain(error, lineIn(error));
    }
  }

  private select(): string {
    return `${this.tables} SELECT * FROM query(${quoteText(this.text)})`;
  }

  /** `query()` hides where an error is, so the text is shown to DuckDB again, in a way that cannot run. */
  private async lineOfStaticError(error: unknown): Promise<number | undefined> {
    const headline = headlineOf(error);
    let before: string;
    let statement: string;
    if (/^Parser Error: (syntax error|unterminated)/.test(headline)) {
      before = "SELECT error('');\n";
      statement = before + this.text;
    } else if (/^(Binder|Catalog) Error/.test(headline)) {
      // To have come this far, the text has been parsed as a single SELECT.
      before = `DESCRIBE ${this.tables} SELECT * FROM (\n`;
      statement = `${before}${this.text.replace(/;[\s;]*(?:--[^\n]*(?:\n\s*|$))*$/, '')}\n)`;
    } else {
      return undefined;
    }
    const again = await this.sql.query(statement, this.signal).catch((thrown: unknown) => thrown);
    const line = headlineOf(again) === headline ? lineIn(again) : undefined;
    return line === undefined ? undefined : line - before.split('\n').length + 1;
  }

  private explain(error: unknown, line: number | undefined): unknown {
    if (error instanceof Error && /^(Abort|Timeout)Error$/.test(error.name)) return error;
    if (headlineOf(error).includes('Expected a single SELECT statement')) {
      return new InputError('Only a single SELECT can run here. Queries are read-only.');
    }
    // DuckDB's suggestions come from its own catalogue, and its advice is to change settings.
    const message = messageOf(error)
      .replace(LOCATION, '')
      .replace(/\s*\n(Did you mean "(wb_|pg_|sqlite_|duckdb_|\w+\.)|Possible solutions:)[^]*$/, '');
    const shown = line === undefined ? undefined : this.text.split(/\r\n?|\n/)[line - 1];
    const place = shown === undefined ? '' : `\n\nLINE ${line ?? 1}: ${shown.trim()}`;
    return new InputError(message + place);
  }
}

function definitionOf({ name, sqlName, columns }: Relation): string {
  const list = columns.map((column) => `${column.id} AS ${quoteName(column.name)}`).join(', ');
  return `${quoteName(name)} AS NOT MATERIALIZED (SELECT ${list || 'NULL AS empty'} FROM main.${sqlName})`;
}

async function refuseUnsafeCalls(sql: SqlConnection, text: string): Promise<void> {
  const called = [...calledNames(text)].filter((name) => !HARMLESS_TABLE_FUNCTIONS.includes(name));
  if (called.length === 0) return;
  const [unsafe] = await sql.query(
    `SELECT function_name FROM duckdb_functions()
     WHERE (function_type IN ('table', 'table_macro') OR function_name = '${BINDS_SQL}')
       AND function_name IN (${called.map(quoteText).join(', ')}) ORDER BY 1 LIMIT 1`,
  );
  if (unsafe) {
    throw new InputError(
      `${unsafe[0] ?? ''}() cannot be used here. A query reads only the release's tables: no files, network or settings.`,
    );
  }
}

function headlineOf(error: unknown): string {
  return messageOf(error).split('\n')[0] ?? '';
}

function lineIn(error: unknown): number | undefined {
  const line = LOCATION.exec(messageOf(error))?.[1];
  return line === undefined ? undefined : Number(line);
}
