import { countWhile } from '../bisect';
import { collectBytes, concatBytes, utf8, type Bytes } from '../bytes';
import type { SourceFile } from '../files/source';
import { openText, storedFile } from '../files/text';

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
    return storedFile(file.path, await collectBytes(patched(text, patches)), storage);
  }
  const skip = storage.marked ? MARK_BYTES : 0;
  // By how much the file has grown before each patch, and after the last.
  const growth = new Float64Array(patches.length + 1);
  patches.forEach(({ start, end, bytes }, index) => {
    growth[index + 1] = (growth[index] ?? 0) + bytes.length - (end - start);
  });
  return {
    path: file.path,
    size: file.size + (growth.at(-1) ?? 0),
    isSeekable: file.handle !== undefined || file.isSeekable === true,
    chunks: () => patched(file.chunks(), patches, -skip),
    slice: (start, end) => patchedSlice({ file, patches, growth, skip }, start, end),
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

/** `from` is where the first chunk starts in the text. A byte order mark comes before the text. */
async function* patched(
  chunks: AsyncIterable<Bytes> | Iterable<Bytes>,
  patches: readonly Patch[],
  from = 0,
): AsyncGenerator<Bytes> {
  let [offset, copied, next] = [from, from, 0];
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

interface Patching {
  file: SourceFile;
  patches: readonly Patch[];
  growth: Float64Array;
  skip: number;
}

/** Reads only the stretch of the original that the wanted bytes come from. */
async function patchedSlice(
  { file, patches, growth, skip }: Patching,
  start: number,
  end: number,
): Promise<Bytes> {
  const grownBy = (count: number): number => growth[count] ?? 0;
  /** How many patches begin before a position of the patched file. */
  const countBefore = (position: number): number =>
    countWhile(patches.length, (at) => skip + (patches[at]?.start ?? 0) + grownBy(at) < position);
  const [begun, last] = [countBefore(start), countBefore(end)];
  // The slice may start inside the patch before it.
  const edge = patches[begun - 1];
  const isInside = edge !== undefined && start < skip + edge.end + grownBy(begun);
  const first = isInside ? begun - 1 : begun;
  const from = isInside ? skip + edge.start : start - grownBy(begun);
  const to = Math.max(end - grownBy(last), skip + (patches[last - 1]?.end ?? 0));

  const original = await file.slice(from, Math.min(to, file.size));
  const bytes = await collectBytes(patched([original], patches.slice(first, last), from - skip));
  const origin = from + grownBy(first);
  return bytes.subarray(start - origin, end - origin);
}
