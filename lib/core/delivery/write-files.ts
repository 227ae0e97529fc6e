import { InputError, messageOf } from '../errors';
import { sha256Starter, writeHashed, type HostHash } from '../files/hashing';
import type { OutgoingFile } from '../files/source';
import type { FileSink } from '../files/zip';
import type { Progress } from '../release/release';
import type { WrittenFile } from './export-manifest';

export interface WriteOptions {
  progress?: Progress;
  signal?: AbortSignal | undefined;
  sha256?: HostHash;
}

/** For hashing files without writing them. */
export const DISCARD: FileSink = {
  async write(_path, chunks) {
    const iterator = chunks[Symbol.asyncIterator]();
    while (!(await iterator.next()).done);
  },
};

export async function writeFiles(
  files: readonly OutgoingFile[],
  sink: FileSink,
  { progress, signal, sha256 }: WriteOptions,
): Promise<WrittenFile[]> {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const startHash = await sha256Starter(sha256);
  const written: WrittenFile[] = [];
  let done = 0;

  for (const file of files) {
    const { path } = file;
    const onChunk = (bytes: number): void => {
      signal?.throwIfAborted();
      progress?.(`Writing ${path}`, Math.min(1, (done + bytes) / (total || 1)));
    };
    const hashed = await writeHashed(sink, path, file.chunks(), startHash(), onChunk).catch(
      (error: unknown) => {
        signal?.throwIfAborted();
        throw new InputError(`${path} could not be exported: ${messageOf(error)}`, {
          cause: error,
        });
      },
    );
    written.push({ path, ...hashed, rows: await file.rows() });
    done += file.size;
  }
  return written;
}

/**
 * Reads the `written` files once more. A file that is edited while it is copied gives a mix of old
 * and new, and neither its size nor its time need show it.
 */
export async function refuseChanged(
  files: readonly OutgoingFile[],
  written: readonly WrittenFile[],
  { progress, ...options }: WriteOptions,
): Promise<void> {
  const digests = new Map(written.map(({ path, sha256 }) => [path, sha256]));
  const again = await writeFiles(
    files.filter(({ path }) => digests.has(path)),
    DISCARD,
    { ...options, progress: (_label, fraction) => progress?.('Reading the files again', fraction) },
  );
  const changed = again.find(({ path, sha256 }) => digests.get(path) !== sha256);
  if (changed)
    throw new InputError(`${changed.path} could not be exported: it changed while it was copied.`);
}
