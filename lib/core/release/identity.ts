import { collectBytes, sha256Hex, utf8, type Bytes } from '../bytes';
import { batches, compareText, unique } from '../collections';
import { debrisIn } from '../files/locate';
import type { SourceFile } from '../files/source';
import { digest, findSubtle } from '../signing/web-crypto';
import type { Release } from './release';

const WHOLE_BELOW_BYTES = 4 * 1024 * 1024;
const SAMPLE_BYTES = 64 * 1024;
const MAX_HELD_BYTES = 32 * 1024 * 1024;
const FILES_AT_ONCE = 16;
const ID_DIGITS = 12;

/**
 * Recognises the same files when they are opened again, so that their draft returns. Large files
 * count by their size and their two ends, which keeps opening quick. It is no proof of content.
 */
export async function fingerprintFiles(files: readonly SourceFile[]): Promise<string> {
  const kept = files
    .filter(({ path }) => !debrisIn(path))
    .sort((left, right) => compareText(left.path, right.path));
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
  return (await hex).slice(0, ID_DIGITS);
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
    .map((path) => path.replace(/[0-9a-f-]{32,}|\d+/g, '#'));
  return (await sha256Hex([utf8(unique(paths).sort().join('\n'))])).slice(0, ID_DIGITS);
}
