import { createSHA256 } from 'hash-wasm';
import { utf8, type Bytes } from '../bytes';
import { compareText, omit, own } from '../collections';
import { InputError, messageOf } from '../errors';
import { findFile, memoryFile, readAll, type SourceFile } from '../files/source';
import type { FileSink } from '../files/zip';
import { jsonFileText } from '../format/json';
import {
  MANIFEST_PATH,
  ORIGINAL_MANIFEST_PATH,
  releaseIdOf,
  SIGNATURE_PATH,
} from '../format/manifest';
import { valueText } from '../format/values';
import { MAPPING_PATH } from '../mapping/schema';
import type { SigningKey } from '../signing/keys';
import { signBytes } from '../signing/signature';
import { addedInvariants, applyEntryEdits } from './draft';
import { buildManifest, manifestCollides, type WrittenFile } from './export-manifest';
import { countRows } from './integrity';
import type { Progress, Release } from './release';

export interface ExportOptions {
  key?: SigningKey | undefined;
  progress?: Progress;
  signal?: AbortSignal | undefined;
}

export interface ExportResult {
  releaseId: string;
  /** The release was unedited and whole, so it keeps its manifest and its id. */
  unchanged: boolean;
  files: number;
  manifest: Bytes;
  signature: Bytes | null;
}

/** For working out a manifest without writing the files. */
export const DISCARD: FileSink = {
  async write(_path, chunks) {
    const iterator = chunks[Symbol.asyncIterator]();
    while (!(await iterator.next()).done);
  },
};

/** The files that an export writes beside its manifest, sorted by path. */
export async function filesToExport(release: Release): Promise<SourceFile[]> {
  const { manifest, origin } = release;
  const edited = await applyEntryEdits(release.files, release.draft);
  const files = new Map(edited.map((file) => [file.path, file]));

  const original = findFile(release.opened, MANIFEST_PATH);
  if (original && !manifest?.native && (!manifest || manifestCollides(manifest))) {
    const path = unusedPath(files, ORIGINAL_MANIFEST_PATH);
    files.set(path, { ...original, path });
  }
  // A saved mapping may be partial, and a manifest in our format turns inference off.
  if (origin === 'other') {
    const saved = files.get(MAPPING_PATH);
    if (saved && release.problems.some(({ file }) => file === MAPPING_PATH)) {
      const path = unusedPath(files, 'waybill.map.original.json');
      files.set(path, { ...saved, path });
    }
    const mapping = { ...release.mapping, files: omit(release.mapping.files, [MAPPING_PATH]) };
    files.set(MAPPING_PATH, memoryFile(MAPPING_PATH, jsonFileText(mapping)));
  }
  return [...files.values()].sort((left, right) => compareText(left.path, right.path));
}

function unusedPath(files: ReadonlyMap<string, unknown>, wanted: string): string {
  let path = wanted;
  for (let number = 2; files.has(path); number += 1)
    path = wanted.replace(/\.json$/, `.${number}.json`);
  return path;
}

/** Writes the files first and the manifest last, from the very bytes that were written. */
export async function exportRelease(
  release: Release,
  sink: FileSink,
  options: ExportOptions = {},
): Promise<ExportResult> {
  const files = await filesToExport(release);
  const written = await writeFiles(release, files, sink, options);

  const kept = (await keepsManifest(release, written)) ? release.manifest : null;
  const value = kept?.value ?? (await buildManifest(release, written));
  const manifest = kept?.bytes ?? utf8(jsonFileText(value));
  const oldSignature = kept ? findFile(release.opened, SIGNATURE_PATH) : undefined;
  const signature = options.key
    ? utf8(await signBytes(options.key, manifest))
    : ((oldSignature && (await readAll(oldSignature))) ?? null);

  if (signature) await sink.write(SIGNATURE_PATH, memoryFile(SIGNATURE_PATH, signature).chunks());
  await sink.write(MANIFEST_PATH, memoryFile(MANIFEST_PATH, manifest).chunks());
  const releaseId = valueText(value.release_id ?? '');
  return { releaseId, unchanged: kept !== null, files: files.length, manifest, signature };
}

async function writeFiles(
  release: Release,
  files: readonly SourceFile[],
  sink: FileSink,
  { progress, signal }: ExportOptions,
): Promise<WrittenFile[]> {
  const stated = new Set(
    release.manifest?.files.flatMap(({ rows, paths }) => (rows === undefined ? [] : paths)),
  );
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const written: WrittenFile[] = [];
  const hasher = await createSHA256();
  let done = 0;

  for (const file of files) {
    const { path } = file;
    let bytes = 0;
    hasher.init();
    async function* hashed(): AsyncGenerator<Bytes> {
      for await (const chunk of file.chunks()) {
        signal?.throwIfAborted();
        hasher.update(chunk);
        bytes += chunk.length;
        progress?.(`Writing ${path}`, (done + bytes) / (total || 1));
        yield chunk;
      }
    }
    try {
      await sink.write(path, hashed());
    } catch (error) {
      signal?.throwIfAborted();
      throw new InputError(`${path} could not be exported: ${messageOf(error)}`);
    }
    if (bytes !== file.size)
      throw new InputError(`${path} changed after it was opened. Open the release again.`);

    const kind = own(release.mapping.files, path)?.kind ?? 'other';
    // A file that cannot be read is still carried, without a count.
    const rows = await countRows(file, kind, stated.has(path)).catch(() => undefined);
    written.push({ path, bytes, sha256: hasher.digest('hex'), rows });
    done += bytes;
  }
  return written;
}

async function keepsManifest(
  { manifest, draft }: Release,
  written: readonly WrittenFile[],
): Promise<boolean> {
  if (addedInvariants(draft).length > 0) return false;
  if (!manifest?.native || manifest.files.length !== written.length) return false;
  const listedByPath = new Map(manifest.files.map((listed) => [listed.name, listed]));
  const allMatch = written.every(({ path, sha256, bytes, rows }) => {
    const listed = listedByPath.get(path);
    if (!listed || listed.refused || listed.digest !== sha256) return false;
    return (
      (listed.bytes ?? bytes) === bytes && (rows === undefined || (listed.rows ?? rows) === rows)
    );
  });
  return allMatch && (await releaseIdOf(manifest.value)) === manifest.releaseId;
}
