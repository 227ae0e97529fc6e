import { own } from '../collections';
import { sampleEntries } from '../files/entries';
import type { SourceFile } from '../files/source';
import type { JsonObject } from '../format/json';
import type { FileKind, TableSpec } from '../format/manifest';
import { BASE_SNAPSHOT } from '../format/task';
import { TableStore, type TableFile } from '../tables/table-store';
import type { Warehouse } from '../tables/warehouse';
import { EPISODE_FIELDS } from './episodes';
import { inferFields } from './fields';
import { inferEventMapping } from './infer-events';
import { defaultRole, inferFileRoles, stemOf } from './infer-files';
import { inferKeyAndVersion } from './infer-keys';
import { inferLinks } from './infer-links';
import { findOwnLogs } from './own-logs';
import { MAPPING_FORMAT, type FileRole, type Mapping } from './schema';
import { inferTaskMapping } from './tasks';

const SAMPLE_ENTRIES = 20_000;

export interface MappingInputs {
  files: readonly SourceFile[];
  /** What a `waybill/1` manifest or an importer declares. Absent for another tool's release. */
  declared: { roles: ReadonlyMap<string, FileRole> } | undefined;
  declaredTables: Readonly<Record<string, TableSpec>>;
  /** Links are inferred even for tables whose key is declared. */
  linksUndeclared: boolean;
  saved: Mapping | undefined;
}

export interface ResolvedMapping {
  mapping: Mapping;
  tables: TableStore;
  /** The parts of the mapping that nobody declared or confirmed. */
  inferred: (keyof Mapping)[];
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
  const remembered = <T>(
    recipe: unknown[],
    from: readonly SourceFile[],
    infer: () => Promise<T>,
  ): Promise<T> => warehouse.remember([...recipe, warehouse.identify(from)], infer);

  // Episodes added in Waybill must not sway what is inferred about the release's own logs.
  const ownLogs = declared ? new Set<string>() : await findOwnLogs(files);
  const foreign = files.filter(({ path }) => !ownLogs.has(path));
  const guessed = declared ? undefined : await inferFileRoles(foreign);
  const roles = files.map(({ path }): [string, FileRole] => {
    const stated = own(saved?.files, path) ?? declared?.roles.get(path);
    const guess = stated ? undefined : guessed?.roles.get(path);
    if (guess && guess.kind !== 'other') inferred.add('files');
    return [path, completeRole(path, stated ?? guess ?? defaultRole(path))];
  });
  const mapping: Mapping = { format: MAPPING_FORMAT, files: Object.fromEntries(roles), tables: {} };

  const tableFiles = files.flatMap((file): TableFile[] => {
    const { table, snapshot = BASE_SNAPSHOT } = own(mapping.files, file.path) ?? {};
    return table === undefined ? [] : [{ file, table, snapshot }];
  });
  const stated = { ...inputs.declaredTables, ...saved?.tables };
  const unlinked = (name: string): boolean => inputs.linksUndeclared && !own(saved?.tables, name);
  const specs = await remembered(
    ['specs', stated, saved?.tables, tableFiles.map(({ table, snapshot }) => [table, snapshot])],
    tableFiles.map(({ file }) => file),
    () => resolveTables(warehouse, tableFiles, stated, unlinked),
  );
  mapping.tables = specs;
  const tables = new TableStore(warehouse, tableFiles, specs);
  if (tables.names.some((name) => !own(stated, name) || unlinked(name))) inferred.add('tables');

  const section = async <T>(
    kind: 'tasks' | 'episodes' | 'events',
    kept: T | undefined,
    infer: (sample: JsonObject[]) => T | Promise<T>,
  ): Promise<T | undefined> => {
    const own = filesOfKind(foreign, mapping, kind);
    if (kept !== undefined || declared || own.length === 0) return kept;
    inferred.add(kind);
    return remembered([kind, specs, tables.snapshots], own, async () => {
      const entries = await sampleEntries(own, SAMPLE_ENTRIES);
      return infer(entries.map(({ value }) => value));
    });
  };
  mapping.tasks = await section('tasks', saved?.tasks, (sample) => {
    const tasks = inferTaskMapping(sample, tables.snapshots);
    const alias = guessed?.baseAlias === undefined ? {} : { [guessed.baseAlias]: BASE_SNAPSHOT };
    return { ...tasks, snapshots: { ...alias, ...tasks.snapshots } };
  });
  mapping.episodes = await section('episodes', saved?.episodes, (sample) => ({
    fields: inferFields(EPISODE_FIELDS, sample),
  }));
  mapping.events = await section('events', saved?.events, (sample) =>
    inferEventMapping(sample, tables),
  );
  mapping.tools = saved?.tools;
  return { mapping, tables, inferred: [...inferred] };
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

async function resolveTables(
  warehouse: Warehouse,
  files: readonly TableFile[],
  stated: Readonly<Record<string, TableSpec>>,
  unlinked: (name: string) => boolean,
): Promise<Record<string, TableSpec>> {
  const bare = new TableStore(warehouse, files, stated);
  const firstSnapshot = (name: string): string | undefined => bare.snapshotsOf(name)[0];
  const specs = new Map<string, TableSpec>();
  for (const name of bare.names) {
    const spec =
      own(stated, name) ??
      (await inferKeyAndVersion(
        warehouse.sql,
        name,
        await bare.get(name, firstSnapshot(name)),
        bare.names,
      ));
    specs.set(name, spec);
  }

  const needLinks = bare.names.filter((name) => !own(stated, name) || unlinked(name));
  if (needLinks.length > 0) {
    const keyed = new TableStore(warehouse, files, Object.fromEntries(specs));
    const all = await Promise.all(keyed.names.map((name) => keyed.get(name, firstSnapshot(name))));
    for (const table of all.filter(({ name }) => needLinks.includes(name))) {
      const links = { ...(await inferLinks(keyed, table, all)), ...table.spec.links };
      if (Object.keys(links).length > 0) specs.set(table.name, { ...table.spec, links });
    }
  }
  return Object.fromEntries(specs);
}
