import { collectBytes, concatBytes, utf8, type Bytes } from '../bytes';
import { memoryFile, type SourceFile } from '../files/source';
import { openText, storeText } from '../files/text';

const MARK_BYTES = 3;

/** Replaces the bytes from `start` to `end` of a file's UTF-8 text. */
export interface Patch {
  start: number;
  end: number;
  bytes: Bytes;
}

/** The file with some of its text replaced. A plain file is patched as it is read, not copied. */
export async function patchedFile(
  file: SourceFile,
  patches: readonly Patch[],
): Promise<SourceFile> {
  if (patches.length === 0) return file;
  const { storage, chunks: text } = await openText(file);
  if (storage.gzip || storage.encoding !== 'utf-8') {
    return memoryFile(
      file.path,
      await storeText(await collectBytes(patched(text, patches)), storage),
    );
  }
  const chunks = (): AsyncIterable<Bytes> =>
    patched(file.chunks(), patches, storage.marked ? MARK_BYTES : 0);
  return {
    path: file.path,
    size: patches.reduce(
      (size, { start, end, bytes }) => size + bytes.length - (end - start),
      file.size,
    ),
    chunks,
    slice: (start, end) => sliceOf(chunks(), start, end),
  };
}

/** The patch for characters `from` to `to` of an entry that begins at byte `offset`. */
export function patchWithin(
  entry: { text: string; offset: number },
  [from, to]: [number, number],
  bytes: Bytes,
): Patch {
  const start = entry.offset + utf8(entry.text.slice(0, from)).length;
  return { start, end: start + utf8(entry.text.slice(from, to)).length, bytes };
}

/** `skip` is how many bytes come before the text that the patches count in. */
async function* patched(
  chunks: AsyncIterable<Bytes>,
  patches: readonly Patch[],
  skip = 0,
): AsyncGenerator<Bytes> {
  let [offset, copied, next] = [-skip, -skip, 0];
  for await (const chunk of chunks) {
    const chunkEnd = offset + chunk.length;
    const parts: Bytes[] = [];
    for (let patch = patches[next]; patch && patch.start < chunkEnd; patch = patches[next]) {
      parts.push(chunk.subarray(copied - offset, patch.start - offset), patch.bytes);
      copied = patch.end;
      next += 1;
    }
    parts.push(chunk.subarray(copied - offset));
    copied = Math.max(copied, chunkEnd);
    offset = chunkEnd;
    yield concatBytes(parts);
  }
}

async function sliceOf(chunks: AsyncIterable<Bytes>, start: number, end: number): Promise<Bytes> {
  const parts: Bytes[] = [];
  let offset = 0;
  for await (const chunk of chunks) {
    if (offset + chunk.length > start)
      parts.push(chunk.slice(Math.max(0, start - offset), end - offset));
    offset += chunk.length;
    if (offset >= end) break;
  }
  return concatBytes(parts);
}
