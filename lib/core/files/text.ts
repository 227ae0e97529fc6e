import {
  chunksOf,
  collectBytes,
  concatBytes,
  startsWithBytes,
  streamOf,
  utf8,
  type Bytes,
} from '../bytes';
import { InputError } from '../errors';
import type { Json } from '../format/json';
import { parseJson } from '../format/parse-json';
import { MAX_TEXT_BYTES } from '../limits';
import type { SourceFile } from './source';

const GZIP_MAGIC = [0x1f, 0x8b];
const BYTE_ORDER_MARKS = {
  'utf-8': [0xef, 0xbb, 0xbf],
  'utf-16le': [0xff, 0xfe],
  'utf-16be': [0xfe, 0xff],
};
const LFS_POINTER = utf8('version https://git-lfs.');
const SNIFF_BYTES = 32;

/** How a text file is stored, so that an edited one can be written back the same way. */
export interface TextStorage {
  gzip: boolean;
  encoding: keyof typeof BYTE_ORDER_MARKS;
  marked: boolean;
}

export interface OpenedText {
  storage: TextStorage;
  /** The content as UTF-8, without a byte order mark. */
  chunks: AsyncIterable<Bytes>;
}

export function refuseLfsPointer(head: Uint8Array): void {
  if (startsWithBytes(head, LFS_POINTER)) {
    throw new InputError('this is a Git LFS pointer, not the file itself. Run `git lfs pull`');
  }
}

export async function openText(file: SourceFile): Promise<OpenedText> {
  let content = await withHead(file.chunks());
  refuseLfsPointer(content.head);
  const gzip = startsWithBytes(content.head, GZIP_MAGIC);
  if (gzip) content = await withHead(gunzip(content.from(0)));

  const encoding = detectEncoding(content.head);
  const mark = BYTE_ORDER_MARKS[encoding];
  const marked = startsWithBytes(content.head, mark);
  const chunks = content.from(marked ? mark.length : 0);
  return {
    storage: { gzip, encoding, marked },
    chunks: encoding === 'utf-8' ? chunks : transcode(chunks, encoding),
  };
}

/** The reverse of `openText`. */
export async function storeText(content: Bytes, storage: TextStorage): Promise<Bytes> {
  const { gzip, encoding, marked } = storage;
  const body = encoding === 'utf-8' ? content : utf16(decodeUtf8(content), encoding === 'utf-16le');
  const bytes = concatBytes([Uint8Array.from(marked ? BYTE_ORDER_MARKS[encoding] : []), body]);
  if (!gzip) return bytes;
  const compressed = new Blob([bytes]).stream().pipeThrough(new CompressionStream('gzip'));
  return collectBytes(chunksOf(compressed));
}

const strictDecoder = new TextDecoder('utf-8', { fatal: true });

function decodeStrictly(decode: () => string): string {
  try {
    return decode();
  } catch {
    throw new InputError('the text is not valid UTF-8. Save the file as UTF-8');
  }
}

export function decodeUtf8(bytes: Uint8Array): string {
  return decodeStrictly(() => strictDecoder.decode(bytes));
}

export async function* textChunks(file: SourceFile): AsyncGenerator<string> {
  const decoder = new TextDecoder('utf-8', { fatal: true });
  for await (const chunk of (await openText(file)).chunks) {
    yield decodeStrictly(() => decoder.decode(chunk, { stream: true }));
  }
  yield decodeStrictly(() => decoder.decode());
}

/** A whole file. It is measured as it arrives, since a gzipped one does not state its size. */
export async function readText(file: SourceFile, limit = MAX_TEXT_BYTES): Promise<string> {
  const refuseAbove = (size: number): void => {
    if (size > limit)
      throw new InputError(`it is larger than the limit of ${limit / 1024 ** 2} MB`);
  };
  refuseAbove(file.size);
  let whole = '';
  for await (const text of textChunks(file)) {
    refuseAbove(whole.length + text.length);
    whole += text;
  }
  return whole;
}

export async function readJson(file: SourceFile): Promise<Json> {
  return parseJson(await readText(file));
}

function detectEncoding(head: Uint8Array): TextStorage['encoding'] {
  if (startsWithBytes(head, BYTE_ORDER_MARKS['utf-16le'])) return 'utf-16le';
  if (startsWithBytes(head, BYTE_ORDER_MARKS['utf-16be'])) return 'utf-16be';
  // Without a mark, ASCII in UTF-16 shows as every other byte being zero.
  if (head[0] && head[1] === 0 && head[3] === 0) return 'utf-16le';
  if (head[0] === 0 && head[1] && head[2] === 0) return 'utf-16be';
  return 'utf-8';
}

interface Peeked {
  head: Bytes;
  from(offset: number): AsyncGenerator<Bytes>;
}

async function withHead(chunks: AsyncIterable<Bytes>): Promise<Peeked> {
  const iterator = chunks[Symbol.asyncIterator]();
  let head: Bytes = new Uint8Array();
  while (head.length < SNIFF_BYTES) {
    const next = await iterator.next();
    if (next.done) break;
    head = head.length === 0 ? next.value : concatBytes([head, next.value]);
  }
  return {
    head,
    async *from(offset) {
      try {
        yield head.subarray(offset);
        yield* { [Symbol.asyncIterator]: () => iterator };
      } finally {
        await iterator.return?.();
      }
    },
  };
}

async function* gunzip(chunks: AsyncIterable<Bytes>): AsyncGenerator<Bytes> {
  try {
    yield* chunksOf(streamOf(chunks).pipeThrough(new DecompressionStream('gzip')));
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new InputError('the gzip data is damaged or cut short');
  }
}

async function* transcode(chunks: AsyncIterable<Bytes>, encoding: string): AsyncGenerator<Bytes> {
  const decoder = new TextDecoder(encoding);
  for await (const chunk of chunks) yield utf8(decoder.decode(chunk, { stream: true }));
  yield utf8(decoder.decode());
}

function utf16(text: string, littleEndian: boolean): Bytes {
  const view = new DataView(new ArrayBuffer(text.length * 2));
  for (let index = 0; index < text.length; index += 1) {
    view.setUint16(index * 2, text.charCodeAt(index), littleEndian);
  }
  return new Uint8Array(view.buffer);
}
