import { own } from '../collections';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../format/json';
import { valueText } from '../format/values';
import { asInteger, fits, inferFields, renameFields, type FieldGuesses } from './fields';
import { snakeCase } from './names';
import type { ManifestMapping } from './schema';

export const MANIFEST_FIELDS: FieldGuesses = {
  release_id: { aliases: 'release id dataset_id release_version release_name', fits: fits.id },
  name: { aliases: 'title dataset dataset_name environment env', fits: fits.text },
  seed: { aliases: 'generation_seed random_seed rng_seed generator_seed', fits: fits.scalar },
  parent: { aliases: 'parent_id parent_release previous_release', fits: fits.id },
};

export const MANIFEST_FILE_FIELDS: FieldGuesses = {
  path: { aliases: 'file filename file_name file_path relative_path name table', fits: fits.text },
  rows: {
    aliases:
      'row_count num_rows n_rows nrows count records record_count num_records lines line_count',
    fits: fits.count,
  },
  bytes: { aliases: 'size size_bytes byte_size file_size num_bytes', fits: fits.count },
  sha256: { aliases: 'sha_256 checksum digest hash sha512 sha1 md5', fits: fits.text },
  schema_version: { aliases: 'version schema', fits: fits.scalar },
};

const LIST_NAME =
  /^(files|artifacts|tables|resources|entries|contents|outputs|assets|datasets|data_files|(row_)?counts|rows|checksums|digests|hashes|sha256|schema_versions)$/;

/** What a manifest says of one file, or of one table. */
export interface StatedFile {
  name: string;
  rows?: number | undefined;
  bytes?: number | undefined;
  digest?: string | undefined;
  schemaVersion?: string | undefined;
  /** The manifest's own entry, with whatever else it holds. */
  entry: JsonObject;
}

export const NATIVE_MANIFEST: ManifestMapping = {
  fields: Object.fromEntries(Object.keys(MANIFEST_FIELDS).map((name) => [name, name])),
  lists: ['files'],
  file_fields: Object.fromEntries(Object.keys(MANIFEST_FILE_FIELDS).map((name) => [name, name])),
};

export function inferManifestMapping(manifest: JsonObject): ManifestMapping {
  const lists = Object.keys(manifest).filter(
    (name) => LIST_NAME.test(snakeCase(name)) && typeof own(manifest, name) === 'object',
  );
  return {
    fields: inferFields(MANIFEST_FIELDS, [manifest]),
    lists,
    file_fields: inferFields(MANIFEST_FILE_FIELDS, listedEntries(manifest, lists)),
  };
}

export function listedEntries(manifest: JsonObject, lists: readonly string[]): JsonObject[] {
  return lists.flatMap((list) =>
    Object.values(memberAt(manifest, list) ?? []).filter(isJsonObject),
  );
}

export function statedFiles(manifest: JsonObject, mapping: ManifestMapping): StatedFile[] {
  return mapping.lists.flatMap((list) => {
    const held = memberAt(manifest, list);
    if (Array.isArray(held)) return held.flatMap((item) => statedFile(undefined, item, mapping));
    const entries = isJsonObject(held) ? Object.entries(held) : [];
    if (/version/i.test(list)) {
      return entries.map(([name, item]) => ({ name, schemaVersion: valueText(item), entry: {} }));
    }
    return entries.flatMap(([name, item]) => statedFile(name, item, mapping));
  });
}

function statedFile(label: string | undefined, item: Json, mapping: ManifestMapping): StatedFile[] {
  if (!isJsonObject(item)) {
    if (label === undefined) return typeof item === 'string' ? [{ name: item, entry: {} }] : [];
    if (typeof item !== 'string') return [{ name: label, rows: count(item), entry: {} }];
    const isDigest = /^(\w+[:-])?[0-9a-f]{32,}$/i.test(item);
    return [isDigest ? { name: label, digest: item, entry: {} } : { name: item, entry: {} }];
  }
  const { known } = renameFields(item, mapping.file_fields);
  const name = typeof known.path === 'string' ? known.path : label;
  if (name === undefined) return [];
  return [
    {
      name,
      rows: count(known.rows),
      bytes: count(known.bytes),
      digest: typeof known.sha256 === 'string' ? known.sha256 : undefined,
      schemaVersion:
        known.schema_version === undefined ? undefined : valueText(known.schema_version),
      entry: item,
    },
  ];
}

function count(value: Json | undefined): number | undefined {
  const integer = asInteger(value);
  return integer === undefined ? undefined : Number(integer);
}
