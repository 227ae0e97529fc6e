import { collectBytes, sha256Hex, utf8, type Bytes } from '../bytes';
import { batches, compareText, unique } from '../collections';
import { debrisIn } from '../files/locate';
import type { SourceFile } from '../files/source';
import { digest, findSubtle } from '../signing/web-crypto';
import { withoutNumbers } from '../mapping/renames';
import type { Release } from './release';

const WHOLE_BELOW_BYTES = 4 * 1024 * 1024;
const SAMPLE_BYTES = 64 * 1024;
const BLOCK_BYTES = 1024 * 1024;
const MAX_HELD_BYTES = 32 * 1024 * 1024;
const FILES_AT_ONCE = 16;
const ID_DIGITS = 12;

export interface Identity {
  /** Of the names, the small files and the two ends of each large one. It is known at once. */
  sample: string;
  /** Of every byte. Where no file is large, it is the sample. */
  digest: string;
}

export interface Sample extends Pick<Identity, 'sample'> {
  /** The size of the large files, which the digest has yet to read. */
  unreadBytes: number;
}

function inOrder(files: readonly SourceFile[]): SourceFile[] {
  return files
    .filter(({ path }) => !debrisIn(path))
    .sort((left, right) => compareText(left.path, right.path));
}

function largeOf(files: readonly SourceFile[]): SourceFile[] {
  return inOrder(files).filter(({ size }) => size > WHOLE_BELOW_BYTES);
}

/** Stored work is found by it, so how it is computed must never change. */
export async function sampleFiles(files: readonly SourceFile[]): Promise<Sample> {
  const kept = inOrder(files);
  async function* parts(): AsyncGenerator<Uint8Array> {
    for (const some of batches(kept, FILES_AT_ONCE)) {
      for (const sample of some.map(sampleOf)) yield* await sample;
    }
  }
  const sampled = kept.reduce(
    (total, { size }) => total + (size <= WHOLE_BELOW_BYTES ? size : 2 * SAMPLE_BYTES),
    0,
  );
  // Web Crypto is several times as quick, but takes no stream, and a page over plain HTTP lacks it.
  const isNative = sampled <= MAX_HELD_BYTES && findSubtle() !== undefined;
  const hex = isNative ? nativeSha256Hex(await collectBytes(parts())) : sha256Hex(parts());
  const unreadBytes = largeOf(files).reduce((total, { size }) => total + size, 0);
  return { sample: (await hex).slice(0, ID_DIGITS), unreadBytes };
}

/** Hashes the hashes of blocks, which lets Web Crypto do the work without holding a whole file. */
export async function identifyFiles(files: readonly SourceFile[]): Promise<Identity> {
  const { sample, unreadBytes } = await sampleFiles(files);
  if (unreadBytes === 0) return { sample, digest: sample };
  const hashes = [sample];
  for (const file of largeOf(files)) {
    for await (const block of blocksOf(file))
      hashes.push(await (findSubtle() ? nativeSha256Hex(block) : sha256Hex([block])));
  }
  return { sample, digest: (await sha256Hex(hashes.map(utf8))).slice(0, ID_DIGITS) };
}

/** The same blocks however the file is stored. Each is overwritten by the next. */
async function* blocksOf(file: SourceFile): AsyncGenerator<Bytes> {
  const block = new Uint8Array(BLOCK_BYTES);
  let filled = 0;
  try {
    for await (let chunk of file.chunks()) {
      while (chunk.length > 0) {
        const part = chunk.subarray(0, BLOCK_BYTES - filled);
        block.set(part, filled);
        filled = (filled + part.length) % BLOCK_BYTES;
        chunk = chunk.subarray(part.length);
        if (filled === 0) yield block;
      }
    }
  } catch {
    // A damaged file counts as far as it can be read. Whatever needs the rest reports it.
  }
  yield block.subarray(0, filled);
}

async function nativeSha256Hex(bytes: Bytes): Promise<string> {
  const hash = await digest('SHA-256', bytes);
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

function sampleOf(file: SourceFile): Promise<Uint8Array[]> {
  // A file that cannot be read is reported later, and must not stop the rest from opening.
  const read = (start: number, end: number): Promise<Uint8Array> =>
    file.slice(start, end).catch(() => new Uint8Array());
  const parts =
    file.size <= WHOLE_BELOW_BYTES
      ? [read(0, file.size)]
      : [read(0, SAMPLE_BYTES), read(file.size - SAMPLE_BYTES, file.size)];
  return Promise.all([Promise.resolve(utf8(`${file.path}\0${file.size}\0`)), ...parts]);
}

/** The same for every regeneration of a release: its data files' names, without their numbers. */
export async function shapeOfRelease({ opened }: Release): Promise<string> {
  const paths = opened.files
    .map(({ path }) => path)
    .filter((path) => /\.(parquet|csv|tsv|jsonl|ndjson)(\.gz)?$/i.test(path))
    .filter((path) => !/^(expected\/|waivers\.)/.test(path))
    .map(withoutNumbers);
  return (await sha256Hex([utf8(unique(paths).sort().join('\n'))])).slice(0, ID_DIGITS);
}
