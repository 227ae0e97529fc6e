import { collectBytes, concatBytes, utf8, type Bytes } from '../bytes';
import { compareText, groupBy } from '../collections';
import { InputError } from '../errors';
import { readSpans, spanText } from '../files/entries';
import { memoryFile, type SourceFile } from '../files/source';
import type { Span } from '../files/splitters';
import { openText, storedFile, type TextStorage } from '../files/text';
import type { Draft, EntryEdit } from './draft';

const PLAIN_UTF8: TextStorage = { gzip: false, encoding: 'utf-8', marked: false };

/** The file that an edit leaves, stored as the one it replaces was: same encoding, same mark. */
export async function editedFile(
  path: string,
  text: string,
  original?: SourceFile,
): Promise<SourceFile> {
  const opened = original && (await openText(original).catch(() => undefined));
  // The mapping states an encoding for a path, so a file that moves cannot keep it.
  const isKept = opened && (opened.storage.marked || original.path === path);
  return storedFile(path, utf8(text), isKept ? opened.storage : PLAIN_UTF8);
}

/** What a new entry goes into where the release has no such file yet. */
export function emptyEntryFile(path: string): SourceFile {
  return memoryFile(path, path.endsWith('.json') ? '[]\n' : '');
}

/** Applies the draft's entry edits. Files without any are the very same objects. */
export async function applyEntryEdits(
  files: readonly SourceFile[],
  draft: Draft,
): Promise<SourceFile[]> {
  const edits = groupBy(
    draft.filter((edit) => edit.kind === 'entry'),
    ({ path }) => path,
  );
  const result: SourceFile[] = [];
  for (const file of files) {
    const own = edits.get(file.path);
    result.push(own ? await spliceEntries(file, own) : file);
  }
  return result.sort((left, right) => compareText(left.path, right.path));
}

export function staleEditMessage(edit: EntryEdit): string {
  return `entry ${Number(edit.slot) + 1} is no longer the one that the draft edits`;
}

async function spliceEntries(file: SourceFile, edits: EntryEdit[]): Promise<SourceFile> {
  const { storage, chunks } = await openText(file);
  const content = await collectBytes(chunks);
  const spans: Span[] = [];
  for await (const batch of readSpans(file)) for (const span of batch) spans.push(span);

  const bySlot = new Map(edits.map((edit) => [edit.slot, edit]));
  for (const edit of edits) {
    const span = typeof edit.slot === 'number' ? spans[edit.slot] : undefined;
    if (typeof edit.slot === 'number' && (!span || spanText(span) !== edit.before)) {
      throw new InputError(`${file.path}: ${staleEditMessage(edit)}. Discard that edit to go on.`);
    }
  }

  const { head, separator, tail } = framing(content, spans);
  const parts: Bytes[] = [];
  const add = (gap: Bytes, entry: Bytes): void => {
    parts.push(parts.length === 0 ? head : gap, entry);
  };
  spans.forEach((span, index) => {
    const text = bySlot.get(index)?.text;
    if (text === null) return;
    const previous = spans[index - 1];
    const gap = previous ? content.subarray(previous.end, span.start) : separator;
    add(gap, text === undefined ? content.subarray(span.start, span.end) : utf8(text));
  });
  for (const { slot, text } of edits) {
    if (typeof slot === 'string' && text !== null) add(separator, utf8(text));
  }
  const whole = concatBytes(parts.length === 0 ? [head, tail] : [...parts, tail]);
  return storedFile(file.path, whole, storage);
}

/** What stands before the first entry, between a last and a new one, and after the last. */
function framing(content: Bytes, spans: Span[]): { head: Bytes; separator: Bytes; tail: Bytes } {
  const lineEnd = content.includes(0x0d) ? '\r\n' : '\n';
  const emptyArrayEnd = content.lastIndexOf(0x5d);
  const start = spans[0]?.start ?? (emptyArrayEnd < 0 ? content.length : emptyArrayEnd);
  const [opening, closing] = [
    content.subarray(0, start),
    content.subarray(spans.at(-1)?.end ?? start),
  ];
  const isEmptyArray = spans.length === 0 && opening.at(-1) === 0x5b;
  const head = isEmptyArray ? concatBytes([opening, utf8(`${lineEnd}  `)]) : opening;
  const tail = isEmptyArray ? concatBytes([utf8(lineEnd), closing]) : closing;
  const indent = /\n([ \t]*)$/.exec(new TextDecoder().decode(head))?.[1] ?? '';
  return {
    head,
    separator: utf8(head.includes(0x5b) ? `,${lineEnd}${indent}` : lineEnd),
    tail: spans.length === 0 && tail.length === 0 ? utf8(lineEnd) : tail,
  };
}
