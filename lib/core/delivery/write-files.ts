import { createSHA256 } from 'hash-wasm';
import type { Bytes } from '../bytes';
import { InputError, messageOf } from '../errors';
import type { FileSink } from '../files/zip';
import type { WrittenFile } from '../release/export-manifest';
import type { Progress } from '../release/release';

export interface Hasher {
  update(chunk: Bytes): unknown;
  digest(encoding: 'hex'): string;
}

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
  /** A host's own SHA-256, where it has a faster one that streams. */
  sha256?: () => Hasher;
}

/** Streams each file into the sink, and hashes the very bytes that were written. */
export async function writeFiles(
  files: readonly OutgoingFile[],
  sink: FileSink,
  { progress, signal, sha256 }: WriteOptions,
): Promise<WrittenFile[]> {
  const total = files.reduce((sum, file) => sum + file.size, 0);
  const portable = sha256 ? undefined : await createSHA256();
  const written: WrittenFile[] = [];
  let done = 0;

  for (const file of files) {
    const { path } = file;
    const hasher = (sha256?.() ?? portable?.init()) as Hasher;
    let bytes = 0;
    async function* hashed(): AsyncGenerator<Bytes> {
      for await (const chunk of file.chunks()) {
        signal?.throwIfAborted();
        hasher.update(chunk);
        bytes += chunk.length;
        progress?.(`Writing ${path}`, Math.min(1, (done + bytes) / (total || 1)));
        yield chunk;
      }
    }
    try {
      await sink.write(path, hashed());
    } catch (error) {
      signal?.throwIfAborted();
      throw new InputError(`${path} could not be exported: ${messageOf(error)}`, { cause: error });
    }
    written.push({ path, bytes, sha256: hasher.digest('hex'), rows: await file.rows() });
    done += file.size;
  }
  return written;
}
