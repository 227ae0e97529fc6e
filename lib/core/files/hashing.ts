import { createSHA256 } from 'hash-wasm';
import type { Bytes } from '../bytes';
import type { SourceFile } from './source';
import type { FileSink } from './zip';

export interface Hasher {
  update(chunk: Bytes): unknown;
  digest(encoding: 'hex'): string;
}

/** A host's own SHA-256, where it has a faster one that streams. */
export type HostHash = (() => Hasher) | undefined;

/** Starts one hash after another. The core's own hasher is reused, so two must not overlap. */
export async function sha256Starter(host?: HostHash): Promise<() => Hasher> {
  if (host) return host;
  const portable = await createSHA256();
  return () => portable.init();
}

export async function digestOf(file: SourceFile, hasher: Hasher): Promise<string> {
  for await (const chunk of file.chunks()) hasher.update(chunk);
  return hasher.digest('hex');
}

/** Streams a file into the sink, and hashes the very bytes that were written. */
export async function writeHashed(
  sink: FileSink,
  path: string,
  chunks: Iterable<Bytes> | AsyncIterable<Bytes>,
  hasher: Hasher,
  onChunk?: (bytesSoFar: number) => void,
): Promise<{ bytes: number; sha256: string }> {
  let bytes = 0;
  async function* hashed(): AsyncGenerator<Bytes> {
    for await (const chunk of chunks) {
      hasher.update(chunk);
      bytes += chunk.length;
      onChunk?.(bytes);
      yield chunk;
    }
  }
  await sink.write(path, hashed());
  return { bytes, sha256: hasher.digest('hex') };
}
