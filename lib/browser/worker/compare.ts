import { compareReleases, type Comparison } from '@/lib/core/compare/compare';
import type { Pair } from '@/lib/core/compare/parts';
import type { RowChange, RowQuery } from '@/lib/core/compare/row-differences';
import { rowDifferences } from '@/lib/core/compare/tables';
import { InputError } from '@/lib/core/errors';
import { findFile } from '@/lib/core/files/source';
import { MAPPING_PATH } from '@/lib/core/format/mapping';
import { originalOf } from '@/lib/core/impact/trial';
import { summarise, type ReleaseSummary } from '@/lib/core/records/summary';
import type { Inspection } from '@/lib/core/release/context';
import { identifyFiles, shapeOfRelease, type Identity } from '@/lib/core/release/identity';
import { ReleaseReader, type Release } from '@/lib/core/release/release';
import { estimateDecodedBytes, refuseTooLargeForBrowser } from '@/lib/core/release/size';
import type { SqlConnection } from '@/lib/core/sql/connection';
import type { Warehouse } from '@/lib/core/tables/warehouse';
import type { GivenFiles } from '../given-files';
import { sourceOf } from './blob-source';

export interface Counterpart {
  /** The fingerprint of the other release, or null for the open one as it was opened. */
  other: string | null;
  /** The open release is the earlier of the two. */
  isSwapped: boolean;
}

export interface OpenedOther {
  identity: Identity;
  shape: string;
  summary: ReleaseSummary;
  /** It was edited from the open release. */
  isLater: boolean;
}

/** The one release that is open beside the worker's own. */
let beside: { identity: Identity; release: Release } | undefined;

/** Opens another release in the same database, in place of any that was there. */
export async function openOther(
  { release, sql, progress }: Inspection,
  { given }: { given: GivenFiles },
): Promise<OpenedOther> {
  const { warehouse } = release.tables;
  const reader = await ReleaseReader.open(sourceOf(given), warehouse.sql, progress);
  const { name, files } = reader.source;
  refuseTooLargeForBrowser(name, await estimateDecodedBytes(files));
  const other = await reader.read();
  // Of the other release, only tables are ever loaded.
  const tableFiles = [release, other].flatMap(({ tables }) =>
    tables.tableFiles.map(({ file }) => file),
  );
  refuseTooLargeForBrowser(
    `${name}, with the open release,`,
    await estimateDecodedBytes(tableFiles),
  );

  const [identity, replaced] = [await identifyFiles(files), beside];
  beside = { identity, release: other };
  if (replaced) await dropTables(sql, replaced.release.tables.warehouse);
  const { releaseId } = release.manifest ?? {};
  return {
    identity,
    shape: await shapeOfRelease(other),
    summary: summarise(other),
    isLater: typeof releaseId === 'string' && other.manifest?.value.parent === releaseId,
  };
}

async function dropTables(sql: SqlConnection, { prefix }: Warehouse): Promise<void> {
  const held = await sql.query(
    `SELECT table_type, table_name FROM information_schema.tables WHERE starts_with(table_name, '${prefix}')`,
  );
  for (const [type, name] of held)
    await sql.query(`DROP ${type === 'VIEW' ? 'VIEW' : 'TABLE'} ${name ?? ''}`);
}

async function pairOf(open: Release, { other, isSwapped }: Counterpart): Promise<Pair> {
  const second = other === null ? await originalOf(open) : await besideAs(open, other);
  return isSwapped ? { before: open, after: second } : { before: second, after: open };
}

/** A mapping that was corrected for the open release also serves another of its shape. */
async function besideAs(open: Release, fingerprint: string): Promise<Release> {
  if (!beside || !Object.values(beside.identity).includes(fingerprint))
    throw new InputError('The other release is not open.');
  const { release } = beside;
  const mapping = open.draft.filter(({ path }) => path === MAPPING_PATH);
  const fits =
    mapping.length > 0 &&
    !findFile(release.opened, MAPPING_PATH) &&
    (await shapeOfRelease(release)) === (await shapeOfRelease(open));
  return fits ? release.withDraft(mapping) : release;
}

export async function comparison(
  inspection: Inspection,
  counterpart: Counterpart,
): Promise<Comparison> {
  return compareReleases(inspection, await pairOf(inspection.release, counterpart));
}

export async function changedRows(
  { release, sql }: Inspection,
  given: Counterpart & RowQuery & { table: string; inSnapshot: string },
): Promise<RowChange[]> {
  const differences = await rowDifferences(
    await pairOf(release, given),
    given.table,
    given.inSnapshot,
  );
  return differences.read(sql, given);
}
