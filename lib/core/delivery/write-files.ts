import type { Bytes } from '../bytes';
import { InputError, messageOf } from '../errors';
import { sha256Starter, writeHashed, type HostHash } from '../files/hashing';
import type { FileSink } from '../files/zip';
import type { WrittenFile } from '../release/export-manifest';
import type { Progress } from '../release/release';

/** A file on its way out. */
export interface OutgoingFile {
  path: string;
  /** In bytes, or an upper estimate where the file is made as it is written. */
  size: number;
  chunks(): AsyncIterable<Bytes>;
  /** Asked once its chunks have been read. */
  rows(): Promise<number | undefined>;
}

export interface WriteOptions {
  progress?: Progress;
  signal?: AbortSignal | undefined;
  sha256?: HostHash;
}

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
