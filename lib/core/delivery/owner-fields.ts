import { omit, own } from '../collections';
import { tidyPath } from '../files/locate';
import { isJsonObject, type Json, type JsonObject } from '../format/json';
import type { TableSpec } from '../format/manifest';
import type { ManifestMapping } from '../format/mapping';
import { stemOf } from '../mapping/infer-files';
import { entryFields } from '../mapping/manifest';
import type { Manifest } from '../release/read-manifest';
import type { WrittenFile } from './export-manifest';

const OUR_FILE_FIELDS = ['path', 'kind', 'table', 'snapshot', 'schema_version', 'bytes', 'sha256'];
const OUR_TABLE_FIELDS = ['key', 'version', 'links', 'hidden'];

/** An entry of the owner's, with its count, size and digest made true under the owner's names. */
export function refreshed(
  entry: JsonObject,
  owner: ManifestMapping,
  file: WrittenFile,
): JsonObject {
  const { rows, bytes, sha256 } = entryFields(entry, owner);
  const digest = sha256 === undefined ? undefined : own(entry, sha256);
  const isSha256 = typeof digest === 'string' && /(^|[:-])[0-9a-f]{64}$/i.test(digest);
  return {
    ...entry,
    ...(rows !== undefined && file.rows !== undefined && { [rows]: file.rows }),
    ...(bytes !== undefined && { [bytes]: file.bytes }),
    ...(sha256 !== undefined && isSha256 && { [sha256]: digest.slice(0, -64) + file.sha256 }),
  };
}

/**
 * The entry for a file that the owner never listed. Their loader may read any field that all of
 * their entries have, so it gets each of those: with its value where we know it, or else null.
 */
export function addedEntry({ value, owner }: Manifest, file: WrittenFile): JsonObject {
  const theirs = Array.isArray(value.files) ? value.files.filter(isJsonObject) : [];
  const [first] = theirs;
  if (!owner || !first) return {};
  const { path, rows, bytes, sha256, schema_version: version } = entryFields(first, owner);
  const known = new Map<string | undefined, Json>([
    [path, file.path],
    // `rows` is ours too, and a count under it would be checked.
    [rows, file.rows ?? (rows === 'rows' ? null : 0)],
    [bytes, file.bytes],
    [version, typeof own(first, version ?? '') === 'number' ? 1 : '1'],
  ]);
  const digest = own(first, sha256 ?? '');
  if (typeof digest === 'string' && /(^|[:-])[0-9a-f]{64}$/i.test(digest)) {
    known.set(sha256, digest.slice(0, -64) + file.sha256);
  }
  const common = Object.keys(omit(first, OUR_FILE_FIELDS)).filter(
    (name) => name === path || theirs.every((entry) => Object.hasOwn(entry, name)),
  );
  return Object.fromEntries(common.map((name) => [name, known.get(name) ?? null]));
}

/** Our table specs, each inside the object that the owner already has for that table. */
export function mergedTables(
  manifest: Manifest | null,
  ours: Readonly<Record<string, TableSpec>>,
  files: readonly WrittenFile[],
): Record<string, unknown> {
  const stated = manifest?.value.tables;
  if (!manifest?.owner || !isJsonObject(stated)) return ours;
  const { owner } = manifest;
  const merged = new Map<string, unknown>(Object.entries(ours));
  for (const [name, theirs] of Object.entries(stated)) {
    if (!isJsonObject(theirs)) continue;
    const path = own(theirs, entryFields(theirs, owner).path ?? '');
    const [file, another] = files.filter((written) =>
      typeof path === 'string' && path !== name
        ? written.path === tidyPath(path)
        : stemOf(written.path) === name,
    );
    const current = file && !another ? refreshed(theirs, owner, file) : theirs;
    merged.set(name, { ...omit(current, OUR_TABLE_FIELDS), ...own(ours, name) });
  }
  return Object.fromEntries(merged);
}
