import { omit, own } from '../collections';
import { isJsonObject, jsonEqual, jsonFileText, type Json, type JsonObject } from '../format/json';
import { FORMAT, releaseIdOf } from '../format/manifest';
import { parseJson } from '../format/parse-json';
import { addedInvariants } from './draft';
import type { Manifest } from './read-manifest';
import type { Release } from './release';

const FIRST_SCHEMA_VERSION = '1';
const OUR_FIELDS = ['format', 'release_id', 'name', 'parent', 'seed', 'files', 'tables'];

export interface WrittenFile {
  path: string;
  bytes: number;
  sha256: string;
  rows: number | undefined;
}

/** Whether our fields would overwrite any that another tool's manifest has under the same name. */
export function manifestCollides({ value, name, seed, invariants }: Manifest): boolean {
  const kept: Partial<JsonObject> = { name, seed };
  const listed = value.invariants ?? [];
  if (!Array.isArray(listed) || listed.length !== invariants.length) return true;
  return OUR_FIELDS.some((field) => field in value && !jsonEqual(value[field], kept[field]));
}

/** The manifest for an edited or foreign release. `files` must be sorted by path. */
export async function buildManifest(
  release: Release,
  files: readonly WrittenFile[],
): Promise<JsonObject> {
  const { manifest } = release;
  const listedByPath = new Map(
    manifest?.files.flatMap((listed) =>
      listed.paths.length === 1 ? [[listed.paths[0], listed] as const] : [],
    ),
  );
  const entries = files.map(({ path, bytes, sha256, rows }) => {
    const listed = listedByPath.get(path);
    const ours = {
      path,
      ...(own(release.mapping.files, path) ?? { kind: 'other' }),
      schema_version: listed?.schemaVersion ?? FIRST_SCHEMA_VERSION,
      rows,
      bytes,
      sha256,
    };
    const theirs = listed && omit(listed.entry, ['table', 'snapshot']);
    return { ...ours, ...theirs, ...ownerFields(manifest, listed?.entry, ours), ...ours };
  });

  const ours = {
    format: FORMAT,
    release_id: '',
    name: release.name,
    parent: manifest?.releaseId ?? null,
    seed: manifest?.native ? (manifest.value.seed ?? null) : (manifest?.seed ?? null),
    files: entries,
    tables: release.mapping.tables,
  };
  const invariants = invariantsOf(release);
  // The round trip drops absent members, so that the id is that of the text which is written.
  const value: Json = parseJson(
    jsonFileText({ ...ours, ...manifest?.value, ...ours, ...invariants }),
  );
  const written = isJsonObject(value) ? value : {};
  return { ...written, release_id: await releaseIdOf(written) };
}

/** In our own format even a faulty invariant is kept. Another tool's may mean something else. */
function invariantsOf({ manifest, draft, invariants }: Release): { invariants?: unknown[] } {
  const stated = manifest?.value.invariants;
  if (manifest?.native && Array.isArray(stated)) {
    return { invariants: [...stated, ...addedInvariants(draft)] };
  }
  return stated === undefined && invariants.length === 0 ? {} : { invariants };
}

/** Keeps an entry's counts and digest true under the owner's names, which their loader reads. */
function ownerFields(
  manifest: Manifest | null,
  entry: JsonObject | undefined,
  ours: WrittenFile,
): Record<string, unknown> {
  if (!manifest || manifest.native) return {};
  const { path, rows, bytes, sha256 } = manifest.mapping.file_fields;
  const digest = sha256 === undefined ? undefined : own(entry, sha256);
  const isSha256 = typeof digest === 'string' && /(^|[:-])[0-9a-f]{64}$/i.test(digest);
  return {
    ...(path !== undefined && !entry && { [path]: ours.path }),
    ...(rows !== undefined && (!entry || rows in entry) && { [rows]: ours.rows }),
    ...(bytes !== undefined && { [bytes]: ours.bytes }),
    ...(sha256 !== undefined &&
      !entry &&
      /sha_?256|checksum|digest|hash/i.test(sha256) && { [sha256]: ours.sha256 }),
    ...(sha256 !== undefined && isSha256 && { [sha256]: digest.slice(0, -64) + ours.sha256 }),
  };
}
