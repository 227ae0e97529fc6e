import { own } from '../collections';
import type { Problem } from '../errors';
import { sampleEntries } from '../files/entries';
import type { SourceFile } from '../files/source';
import type { FileKind, TableSpec } from '../format/manifest';
import { MAPPING_FORMAT, type FileRole, type Mapping } from '../format/mapping';
import { BASE_SNAPSHOT } from '../format/task';
import type { SqlConnection } from '../sql/connection';
import { TableStore, type TableFile } from '../tables/table-store';
import type { Warehouse } from '../tables/warehouse';
import { rolesOfAdded } from './added-files';
import { inferEpisodeMapping } from './episodes';
import { defaultRole, inferFileRoles, stemOf } from './infer-files';
import {
  inferEvents,
  inferTasks,
  lacksAgents,
  loosened,
  SAMPLE_ENTRIES,
  taskFacts,
  type Inferred,
  type TaskFacts,
} from './infer-lines';
import { findOwnLogs } from './own-logs';
import { resolveTables } from './resolve-tables';
import { tableProblems } from './table-problems';
import { withUnreadRoles } from './unread-roles';

export interface MappingInputs {
  files: readonly SourceFile[];
  /** What a `waybill/1` manifest or an importer declares. Absent for another tool's release. */
  declared: { roles: ReadonlyMap<string, FileRole> } | undefined;
  /** The manifest lists no files, so those outside the usual layout are guessed at. */
  isUnsealed?: boolean;
  /** The files that another tool's manifest calls `other`. */
  listedAsOther?: ReadonlySet<string>;
  /** The files that an importer has read, and kept. */
  originals?: ReadonlySet<string> | undefined;
  /** The files that an importer took. One that it could not read is still no table. */
  carried?: ReadonlySet<string> | undefined;
  declaredTables: Readonly<Record<string, TableSpec>>;
  /** The draft's edits of the manifest. Nothing is inferred for these tables. */
  editedTables?: Readonly<Record<string, TableSpec>>;
  /** Links are inferred even for tables whose key is declared. */
  linksUndeclared: boolean;
  /** But not for these, whose database declares its links. */
  linked?: readonly string[];
  saved: Mapping | undefined;
}

export interface ResolvedMapping {
  mapping: Mapping;
  tables: TableStore;
  inferred: (keyof Mapping)[];
  infersLinks: boolean;
  /** Problems found during inference. */
  notes: Problem[];
}

export function filesOfKind(
  files: readonly SourceFile[],
  mapping: Pick<Mapping, 'files'>,
  kind: FileKind,
): SourceFile[] {
  return files.filter((file) => own(mapping.files, file.path)?.kind === kind);
}

/** A saved mapping wins, then what the release declares. Whatever is left is inferred. */
export async function resolveMapping(
  warehouse: Warehouse,
  inputs: MappingInputs,
): Promise<ResolvedMapping> {
  const { files, declared, saved } = inputs;
  const inferred = new Set<keyof Mapping>();
  const cached = <T>(
    cacheKey: unknown[],
    from: readonly SourceFile[],
    infer: (sql: SqlConnection) => Promise<T>,
  ): Promise<T> => warehouse.load([...cacheKey, warehouse.identify(from)], infer);

  // Episodes added in Waybill must not sway what is inferred about the release's own logs.
  const ownLogs = declared ? new Set<string>() : await findOwnLogs(files);
  const foreign = files.filter(
    ({ path }) => ![ownLogs, inputs.originals, inputs.carried].some((paths) => paths?.has(path)),
  );
  const unusual = foreign.filter(({ path }) => defaultRole(path).kind === 'other');
  const guessed =
    declared && !inputs.isUnsealed ? undefined : await inferFileRoles(declared ? unusual : foreign);
  const statedRole = (path: string): FileRole | undefined =>
    own(saved?.files, path) ?? declared?.roles.get(path);
  const unlisted = guessed ? [] : unusual.filter(({ path }) => !statedRole(path));
  const added = await rolesOfAdded(unlisted, files);
  const proposed = files.map(({ path }): [string, FileRole] => {
    const stated = statedRole(path);
    const guess = stated ? undefined : guessed?.roles.get(path);
    if (guess && guess.kind !== 'other') inferred.add('files');
    return [path, completeRole(path, stated ?? guess ?? added.get(path) ?? defaultRole(path))];
  });
  const roles = await withUnreadRoles(warehouse, inputs, proposed);
  const mapping: Mapping = { format: MAPPING_FORMAT, files: Object.fromEntries(roles), tables: {} };

  const tableFiles = files.flatMap((file): TableFile[] => {
    const { table, snapshot = BASE_SNAPSHOT } = own(mapping.files, file.path) ?? {};
    return table === undefined ? [] : [{ file, table, snapshot }];
  });
  const settled = { ...inputs.editedTables, ...saved?.tables };
  const stated = { ...inputs.declaredTables, ...settled };
  const { linked = [], isUnsealed = false } = inputs;
  const unlinked = (name: string): boolean =>
    inputs.linksUndeclared && !own(settled, name) && !(declared && linked.includes(name));
  const specs = await cached(
    [
      'specs',
      stated,
      settled,
      isUnsealed,
      tableFiles.map(({ table, snapshot }) => [table, snapshot]),
    ],
    tableFiles.map(({ file }) => file),
    (sql) =>
      resolveTables(
        { warehouse, sql },
        tableFiles,
        stated,
        unlinked,
        { isForeign: !declared, isUnsealed },
        linked,
      ),
  );
  mapping.tables = specs;
  const tables = new TableStore(warehouse, tableFiles, specs);
  if (tables.names.some((name) => !own(stated, name) || unlinked(name))) inferred.add('tables');
  const infersLinks = tables.names.some(
    (name) => !own(stated, name) || (unlinked(name) && !linked.includes(name)),
  );

  const guessedTables = tableFiles.filter(({ file }) => !own(saved?.files, file.path));
  const notes = declared ? [] : tableProblems(guessedTables);
  const section = async <T>(
    kind: 'tasks' | 'episodes' | 'events',
    kept: T | undefined,
    uses: () => Promise<unknown>,
    infer: (from: SourceFile[], sql: SqlConnection) => Promise<Inferred<T>>,
  ): Promise<T | undefined> => {
    const own = filesOfKind(foreign, mapping, kind);
    if (kept !== undefined || declared || own.length === 0) return kept;
    inferred.add(kind);
    const cacheKey = [kind, specs, tables.snapshots, await uses(), saved?.corrections?.[kind]];
    const found = await cached(cacheKey, own, (sql) => infer(own, sql));
    notes.push(...found.notes);
    return found.section;
  };
  const taskFiles = filesOfKind(foreign, mapping, 'tasks');
  const facts = (): Promise<TaskFacts> =>
    cached(['task facts', specs, mapping.tasks], taskFiles, () => taskFacts(taskFiles, mapping));

  const baseAlias = guessed?.baseAlias;
  mapping.tasks = await section(
    'tasks',
    saved?.tasks,
    () => Promise.resolve(baseAlias),
    (from) => inferTasks(from, tables, baseAlias, saved?.corrections?.tasks),
  );
  mapping.episodes = await section('episodes', saved?.episodes, facts, async (from) => {
    const sample = await sampleEntries(from, SAMPLE_ENTRIES);
    return {
      section: inferEpisodeMapping(sample, (await facts()).outcomes, saved?.corrections?.episodes),
      notes: [],
    };
  });
  // A part that was saved whole for one agent's log may be given with another's.
  const whole = saved?.events;
  const logs = declared ? [] : filesOfKind(foreign, mapping, 'events');
  const isForOtherLog =
    whole && (await cached(['lacks agents', whole], logs, () => lacksAgents(logs, whole)));
  const { events, corrections } = (isForOtherLog ? loosened(saved) : saved) ?? {};
  mapping.events = await section(
    'events',
    events,
    async () => [await facts(), mapping.episodes, corrections?.events],
    async (from, sql) =>
      inferEvents(sql, from, tables, await facts(), mapping.episodes, corrections?.events),
  );
  mapping.tools = saved?.tools;
  mapping.corrections = saved?.corrections;
  if (saved?.nothing_hidden) mapping.nothing_hidden = true;
  return { mapping, tables, inferred: [...inferred], infersLinks, notes };
}

function completeRole(path: string, role: FileRole): FileRole {
  if (role.kind !== 'table') return { kind: role.kind };
  const byPath = defaultRole(path);
  return {
    kind: 'table',
    table: role.table ?? byPath.table ?? stemOf(path),
    snapshot:
      role.snapshot ?? (role.table === undefined ? byPath.snapshot : undefined) ?? BASE_SNAPSHOT,
  };
}
