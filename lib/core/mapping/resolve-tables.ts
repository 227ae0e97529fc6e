import { omit, own } from '../collections';
import { keyColumns, type TableSpec } from '../format/manifest';
import type { SqlConnection } from '../sql/connection';
import { offerGlance } from '../tables/glance';
import { TableStore, type TableFile } from '../tables/table-store';
import type { Access } from '../tables/warehouse';
import { inferKeyAndVersion } from './infer-keys';
import { inferLinks } from './infer-links';
import { tableCalled, type Tables } from './record-names';

/** Each table's spec: as it is stated, with what is not stated inferred. */
export async function resolveTables(
  { warehouse, sql }: Access,
  files: readonly TableFile[],
  stated: Readonly<Record<string, TableSpec>>,
  unlinked: (name: string) => boolean,
  { isForeign, isUnsealed }: { isForeign: boolean; isUnsealed: boolean },
  linked: readonly string[],
): Promise<Record<string, TableSpec>> {
  const bare = new TableStore(warehouse, files, stated);
  const firstSnapshot = (name: string): string | undefined => bare.snapshotsOf(name)[0];
  const needLinks = new Set(
    bare.names.filter((name) => !own(stated, name) || (unlinked(name) && !linked.includes(name))),
  );
  if (needLinks.size > 0) offerGlance(bare);
  const specs = new Map<string, TableSpec>();
  for (const name of bare.names) {
    const spec = own(stated, name);
    // Another tool's manifest may state a key and say nothing of versions, or the reverse.
    if (spec && !(isForeign && unlinked(name))) {
      // Whoever writes only `hidden` by hand has not said that the table has no key.
      const lacksKey = isUnsealed && spec.key === undefined;
      specs.set(
        name,
        lacksKey ? { ...spec, key: (await completeSpec(sql, bare, name, spec)).key } : spec,
      );
      continue;
    }
    specs.set(name, await completeSpec(sql, bare, name, spec));
  }

  if (needLinks.size > 0) {
    const keyed = new TableStore(warehouse, files, Object.fromEntries(specs));
    const all = await Promise.all(keyed.names.map((name) => keyed.get(name, firstSnapshot(name))));
    const unlinkedTables = all.filter(({ name }) => needLinks.has(name));
    const inferred = await inferLinks({ warehouse, sql }, unlinkedTables, all);
    for (const { name, spec } of unlinkedTables) {
      const links = { ...Object.fromEntries(inferred.get(name) ?? []), ...spec.links };
      if (Object.keys(links).length > 0) specs.set(name, { ...spec, links });
    }
  }
  return Object.fromEntries(specs);
}

async function completeSpec(
  sql: SqlConnection,
  bare: TableStore,
  name: string,
  spec: TableSpec | undefined,
): Promise<TableSpec> {
  const data = await bare.get(name, bare.snapshotsOf(name)[0]);
  const guess = await inferKeyAndVersion(sql, name, data, bare.names);
  // A manifest's `key` may be something else, such as where the file is stored.
  const isColumn = (wanted: string): boolean =>
    data.columns.some((column) => column.name === wanted);
  const version = spec?.version && isColumn(spec.version) ? spec.version : guess.version;
  const key =
    spec?.key && (data.rows === 0 || keyColumns(spec).every(isColumn)) ? spec.key : guess.key;
  const links = Object.entries(spec?.links ?? {}).flatMap(([path, to]) => {
    const known = (): Tables => Object.fromEntries(bare.names.map((table) => [table, {}]));
    const target = bare.has(to) ? to : tableCalled(to, known());
    return target === undefined ? [] : [[path, target] as const];
  });
  return {
    ...omit(spec ?? {}, ['links', 'version']),
    key,
    ...(version && { version }),
    ...(links.length > 0 && { links: Object.fromEntries(links) }),
  };
}
