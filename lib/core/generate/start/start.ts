import { stringify } from 'yaml';
import { startsWithBytes } from '../../bytes';
import { own } from '../../collections';
import { InputError, messageOf } from '../../errors';
import { baseName, readAll, type SourceFile } from '../../files/source';
import { readText } from '../../files/text';
import { isJsonObject } from '../../format/json';
import { parseJson } from '../../format/parse-json';
import { describeDomainProblem } from '../../format/read-domain';
import { specSchema, type Spec } from '../../format/spec';
import { describeShapeProblem, shapeProblems } from '../../format/values';
import { openDatabase, openScripts, type SqliteDatabase } from '../../import/sqlite/database';
import { declaredTables } from '../../import/sqlite/ddl';
import { isDatabasePath, SQLITE_MAGIC } from '../../import/sqlite/find';
import { MAX_DATABASE_BYTES } from '../../limits';
import type { Release } from '../../release/release';
import type { SqlConnection } from '../../sql/connection';
import { isUnreadable } from '../../tables/load-table';
import { BUILT_IN_TEXTS, STARTER_TEXT } from '../built-in/texts';
import { readDomain } from '../read-domain';
import type { TableOutline } from './outline';
import { outlineOfSpec, outlineOfSql, outlineOfTable } from './sources';
import { writeDomain } from './write';

export const BLANK = 'blank';

/** A domain file to go on from. */
export interface DomainStart {
  /** YAML. */
  text: string;
  /** What was decided, left out or taken from real rows, as sentences. */
  notes: string[];
}

export function startNames(): string[] {
  return [BLANK, ...Object.keys(BUILT_IN_TEXTS)];
}

export function startFromName(name: string): DomainStart {
  const text = name === BLANK ? STARTER_TEXT : own(BUILT_IN_TEXTS, name);
  if (text !== undefined) return { text, notes: [] };
  throw new InputError(`There is no domain "${name}". There are ${startNames().join(', ')}.`);
}

/** The domain that it holds or names, or else one for the tables that it asks for. */
export function startFromSpec({ name = 'pilot', domain, tables = {} }: Spec): DomainStart {
  if (typeof domain === 'object') return { text: stringify(domain, { lineWidth: 0 }), notes: [] };
  if (domain !== undefined && own(BUILT_IN_TEXTS, domain)) return startFromName(domain);
  return startFrom(name, outlineOfSpec(tables), []);
}

/** SQL, a SQLite database or a spec. `beside` holds a database's -wal or -journal file, if it has one. */
export async function startFromFile(
  file: SourceFile,
  beside: readonly SourceFile[] = [],
): Promise<DomainStart> {
  const name = baseName(file.path).replace(/\..*/, '');
  try {
    const head = await file.slice(0, Math.min(file.size, SQLITE_MAGIC.length));
    if (startsWithBytes(head, SQLITE_MAGIC) || isDatabasePath(file.path)) {
      if (file.size > MAX_DATABASE_BYTES)
        throw new InputError('it is larger than the limit of 1 GB. Give its schema as SQL');
      const [wal, journal] = await Promise.all(
        ['-wal', '-journal'].map(async (ending) => {
          const log = beside.find(({ path }) => path === file.path + ending);
          return log && readAll(log);
        }),
      );
      return startFromDatabase(
        name,
        await openDatabase({ database: await readAll(file), wal, journal }),
      );
    }
    const text = await readText(file);
    return /^\s*\{/.test(text)
      ? startFromSpec({ name, ...specIn(text) })
      : await startFromSql(name, text);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    throw new InputError(`${file.path}: ${messageOf(error)}`, { cause: error });
  }
}

export async function startFromRelease(
  { name, tables }: Release,
  sql: SqlConnection,
): Promise<DomainStart> {
  const outlines: TableOutline[] = [];
  const notes: string[] = [];
  for (const one of tables.names) {
    const table = await tables.get(one, tables.snapshotsOf(one)[0]);
    if (isUnreadable(table)) notes.push(`The table ${one} cannot be read, and is left out.`);
    else outlines.push(await outlineOfTable(table, sql));
  }
  if (outlines.length === 0) throw new InputError(`${name} has no table that can be read.`);
  return startFrom(name, outlines, notes);
}

/** SQLite runs what is in its dialect, rows and all. Of any other script, only the declarations are read. */
async function startFromSql(name: string, text: string): Promise<DomainStart> {
  const declared = declaredTables(text);
  if (declared.length === 0) throw new InputError('it has no CREATE TABLE with columns');
  const database = await openScripts([text]).catch((error: unknown) => {
    if (!(error instanceof InputError)) throw error;
  });
  return database ? startFromDatabase(name, database) : startFrom(name, outlineOfSql(declared), []);
}

function startFromDatabase(name: string, { tables, unread, note }: SqliteDatabase): DomainStart {
  const declared = tables.flatMap(({ sql }) => declaredTables(sql));
  // SQLite does not tell which values a check allows.
  const withChoices = tables.map((table) => {
    const { columns: written, otherChecks = [] } =
      declared.find((one) => one.name === table.name) ?? {};
    const choicesOf = (column: string): string[] | undefined =>
      written?.find((one) => one.name === column)?.choices;
    return {
      ...table,
      otherChecks,
      columns: table.columns.map((one) => ({ ...one, choices: choicesOf(one.name) })),
    };
  });
  const notes = [...unread, ...(note === undefined ? [] : [note])].map(
    (clause) => `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`,
  );
  return startFrom(name, outlineOfSql(withChoices), notes);
}

function startFrom(name: string, outlines: readonly TableOutline[], notes: string[]): DomainStart {
  const text = writeDomain(name, outlines, notes);
  const problems = readDomain(text).problems.map(describeDomainProblem);
  return { text, notes: [...notes, ...problems.map((problem) => `To mend by hand, ${problem}.`)] };
}

function specIn(text: string): Spec {
  const value = parseJson(text);
  const { data, error } = specSchema.safeParse(value);
  if (data && isJsonObject(value) && (data.tables ?? data.domain)) return data;
  const [problem] = shapeProblems(error?.issues ?? []);
  throw new InputError(
    problem ? describeShapeProblem(problem) : 'it is no spec with "tables" or a "domain"',
  );
}
