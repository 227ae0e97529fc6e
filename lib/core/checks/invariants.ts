import { getOrInsert } from '../collections';
import { headlineOf, InputError } from '../errors';
import { MANIFEST_PATH, type Invariant } from '../format/manifest';
import { shorten } from '../format/shown';
import { QueryError, type ReadOnlyQuery, type Relation } from '../query/read-only';
import { relationOf, tablesMentioned } from '../query/relations';
import { codeOf, mentions } from '../query/sql-text';
import { prepareWithInstants } from '../query/with-instants';
import type { Column } from '../tables/column';
import { textSql } from '../tables/column-sql';
import { isUnreadable } from '../tables/load-table';
import { counted } from '../words';
import type { CheckContext } from './context';
import type { Example } from './finding';
import {
  fact,
  MAX_EXAMPLES,
  rawFinding,
  sentence,
  skip,
  type CheckResult,
  type RawFinding,
  type Site,
} from './results';
import { inSnapshot } from './table-subject';

export const INVARIANT_TIMEOUT_MS = 60_000;
const EXAMPLE_WIDTH = 240;
const TIMED_OUT = fact('timed out');

export async function checkInvariants(context: CheckContext): Promise<CheckResult[]> {
  const { invariants } = context.release;
  const results: CheckResult[] = [];
  for (const [index, invariant] of invariants.entries()) {
    context.report(`Checking the invariant ${invariant.id}`, index / invariants.length);
    const failures: [string, RawFinding][] = [];
    for (const snapshot of snapshotsFor(context, invariant)) {
      const found = await resultsOfInvariant(context, invariant, snapshot);
      for (const result of found) {
        if (result.kind === 'finding') failures.push([snapshot, result]);
        else results.push(result);
      }
      // A query that timed out would time out again in every snapshot.
      if (found.some((result) => result === TIMED_OUT)) break;
    }
    results.push(...acrossSnapshots(failures));
  }
  return results;
}

/** Nothing where it holds. */
export function resultsOfInvariant(
  context: CheckContext,
  invariant: Invariant,
  snapshot: string,
): Promise<readonly CheckResult[]> {
  const inputs = [
    invariant,
    snapshot,
    filesRead(context, invariant, snapshot),
    context.options.invariantTimeoutMs,
  ];
  return context.once(['table.invariant'], invariant.id, inputs, () =>
    checkInvariant(context, invariant, snapshot),
  );
}

function filesRead(
  { release, keys }: CheckContext,
  { sql }: Invariant,
  snapshot: string,
): unknown[] {
  return tablesMentioned(release, sql, snapshot).map(({ name, table }) => [
    name,
    keys.files(release.tables.files(table, snapshot)),
  ]);
}

/** One finding, which names each snapshot in which the invariant fails. */
function acrossSnapshots(failures: readonly [string, RawFinding][]): RawFinding[] {
  const first = failures[0]?.[1];
  if (!first || failures.length === 1) return first ? [first] : [];
  const named = failures.map(([snapshot, { count, examples }]) =>
    examples.length > 0 ? `${snapshot} (${counted(count, 'row')})` : snapshot,
  );
  const each = Math.ceil(MAX_EXAMPLES / failures.length);
  const examples = failures.flatMap(([snapshot, found]) =>
    found.examples.slice(0, each).map(({ text }) => ({ text: `${snapshot}: ${text}` })),
  );
  return [
    {
      ...first,
      message: `${sentence(first.message)} It fails in ${failures.length} snapshots: ${named.join(', ')}.`,
      count: failures.reduce((sum, [, { count }]) => sum + count, 0),
      examples: examples.slice(0, MAX_EXAMPLES),
    },
  ];
}

/** The snapshots that have all of its tables, but not two in which these are the same. */
function snapshotsFor(context: CheckContext, invariant: Invariant): string[] {
  const { release, keys } = context;
  const used = release.tables.snapshots.map((snapshot) => ({
    snapshot,
    files: filesRead(context, invariant, snapshot),
  }));
  const isOutdone = ({ files }: (typeof used)[number]): boolean =>
    used.some((other) => other.files.length > files.length);
  const byKey = new Map<number, string>();
  for (const { snapshot, files } of used.filter((one) => !isOutdone(one)))
    getOrInsert(byKey, keys.of(files), () => snapshot);
  return [...byKey.values()];
}

async function checkInvariant(
  context: CheckContext,
  invariant: Invariant,
  snapshot: string,
): Promise<CheckResult[]> {
  const { release, sql, options } = context;
  const { id, description } = invariant;
  const relations = [];
  for (const named of tablesMentioned(release, invariant.sql, snapshot)) {
    if (isUnreadable(await release.tables.get(named.table, snapshot))) {
      return [skip(['table.invariant'], 'A table that it needs cannot be read.', id)];
    }
    relations.push(await relationOf(release, named, snapshot));
  }

  const site = siteOf(context, invariant, snapshot);
  const limit = options.invariantTimeoutMs ?? INVARIANT_TIMEOUT_MS;
  // Start the timeout only once the queued queries are done.
  await context.pause();
  const timeout = AbortSignal.timeout(limit);
  const signal = options.signal ? AbortSignal.any([timeout, options.signal]) : timeout;
  try {
    const query = await prepareWithInstants(
      { warehouse: release.tables.warehouse, sql },
      invariant.sql,
      relations,
      signal,
    );
    const { count, examples } = await rowsOf(query);
    if (count === 0) return [];
    const rule = description ? `${sentence(description)} ` : '';
    const message = `${rule}${counted(count, 'row breaks', 'rows break')} it${inSnapshot(snapshot)}, such as ${examples[0]?.text ?? ''}.`;
    return [rawFinding('table.invariant', site, message, { count, examples })];
  } catch (error) {
    options.signal?.throwIfAborted();
    if (timeout.aborted) {
      const message = `It was stopped after ${limit / 1000} s${inSnapshot(snapshot)}.`;
      return [rawFinding('table.invariant', site, message), TIMED_OUT];
    }
    if (!(error instanceof InputError)) throw error;
    const { code, oneLine } = error instanceof QueryError ? error : new QueryError(error.message);
    if (code === 'needs-terminal') {
      return [skip(['table.invariant'], headlineOf(error), id)];
    }
    const untyped = code === 'text-type' && untypedColumn(invariant, relations);
    if (untyped) {
      const reason = `It needs the type of ${untyped}, which has no values to show it${inSnapshot(snapshot)}.`;
      return [skip(['table.invariant'], reason, id)];
    }
    return [
      rawFinding('table.invariant', site, `It cannot run${inSnapshot(snapshot)}: ${oneLine}`),
    ];
  }
}

/** JSONL and CSV show a type only by values, so a sound query may not bind without any. */
function untypedColumn({ sql }: Invariant, relations: readonly Relation[]): string | undefined {
  const code = codeOf(sql);
  return relations.flatMap((table) =>
    table.columns
      .filter(
        ({ name, kind }) => kind === 'empty' && !name.endsWith('_cents') && mentions(code, name),
      )
      .map(({ name }) => `${table.name}.${name}`),
  )[0];
}

async function rowsOf(query: ReadOnlyQuery): Promise<{ count: number; examples: Example[] }> {
  const columns = await query.columns();
  const [[total] = []] = await query.run(columns, (rows) => `SELECT count(*) FROM ${rows}`);
  const count = Number(total);
  const first = count === 0 ? [] : await firstRows(query, columns, MAX_EXAMPLES);
  return { count, examples: first.map((row) => ({ text: exampleOf(row) })) };
}

/** A row that an invariant finds, as each column's name and text. */
export type FoundRow = [name: string, text: string][];

/** Sorted, so that every run and both engines show the same rows. */
export async function firstRows(
  query: ReadOnlyQuery,
  columns: readonly Column[],
  limit: number,
): Promise<FoundRow[]> {
  const texts = columns.map((column) => `left(${textSql(column)}, ${EXAMPLE_WIDTH})`).join(', ');
  const first = await query.run(
    columns,
    (rows) => `SELECT ${texts} FROM ${rows} ORDER BY ALL LIMIT ${limit}`,
  );
  return first.map((cells) => columns.map(({ name }, index) => [name, cells[index] ?? 'null']));
}

export function exampleOf(row: FoundRow): string {
  return shorten(row.map(([name, text]) => `${name} = ${text}`).join(', '), EXAMPLE_WIDTH);
}

function siteOf({ release }: CheckContext, { id, sql }: Invariant, snapshot: string): Site {
  const { manifest } = release;
  const text = new TextDecoder().decode(manifest?.bytes);
  const list = text.indexOf('"invariants"');
  const at = list < 0 ? -1 : text.indexOf(JSON.stringify(id), list + 1);
  return {
    subject: id,
    file: manifest?.path ?? MANIFEST_PATH,
    line: at < 0 ? undefined : text.slice(0, at).split('\n').length,
    place: { kind: 'query', sql, snapshot },
  };
}
