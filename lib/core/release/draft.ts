import { collectBytes, concatBytes, utf8, type Bytes } from '../bytes';
import { compareText, groupBy } from '../collections';
import { InputError } from '../errors';
import { parseObject, readSpans, spanText } from '../files/entries';
import { memoryFile, type SourceFile } from '../files/source';
import type { Span } from '../files/splitters';
import { openText, storeText, type TextStorage } from '../files/text';
import { invariantSchema, type Invariant, type MANIFEST_PATH } from '../format/manifest';
import { parseShape } from '../format/values';

/** Replaces or adds a whole text file, or with a null `text` removes it. */
export interface FileEdit {
  kind: 'file';
  path: string;
  /** The file's text as it was opened. Absent for a new file. */
  before?: string | null;
  text: string | null;
}

/** Replaces, adds or removes one entry of a JSONL file or JSON array. The rest keeps its bytes. */
export interface EntryEdit {
  kind: 'entry';
  path: string;
  /** The index of an entry in the file as it was opened, or any name for a new one. */
  slot: number | string;
  /** The entry's text as it was opened, so that the edit can never land on another. */
  before: string | null;
  text: string | null;
}

/** Adds an invariant to the manifest. The manifest's own bytes stay as they are until export. */
export interface InvariantEdit {
  kind: 'invariant';
  path: typeof MANIFEST_PATH;
  id: string;
  /** The invariant's JSON. */
  text: string;
}

export type DraftEdit = FileEdit | EntryEdit | InvariantEdit;
export type Draft = readonly DraftEdit[];

/** One step from a draft to the next. */
export interface DraftChange {
  put?: readonly DraftEdit[];
  /** Ids of edits to take back. */
  remove?: readonly string[];
}

const PLAIN_UTF8: TextStorage = { gzip: false, encoding: 'utf-8', marked: false };

/** Two edits with one id are edits of the same thing, and the later replaces the earlier. */
export function editId(
  edit: Pick<FileEdit, 'kind' | 'path'> | Omit<EntryEdit, 'text'> | Omit<InvariantEdit, 'text'>,
): string {
  if (edit.kind === 'invariant') return JSON.stringify([edit.path, edit.kind, edit.id]);
  return JSON.stringify(edit.kind === 'file' ? [edit.path] : [edit.path, edit.slot]);
}

/** The draft as a change leaves it. An edit that is replaced keeps its place. */
export function changedDraft(draft: Draft, { put = [], remove = [] }: DraftChange): Draft {
  const edits = new Map(draft.map((edit) => [editId(edit), edit]));
  for (const id of remove) edits.delete(id);
  for (const edit of put) edits.set(editId(edit), edit);
  return [...edits.values()];
}

export function entryEditsOf(draft: Draft, path: string): EntryEdit[] {
  return draft.filter((edit): edit is EntryEdit => edit.kind === 'entry' && edit.path === path);
}

export function addedInvariants(draft: Draft): Invariant[] {
  return draft
    .filter((edit) => edit.kind === 'invariant')
    .map(({ text }) => parseShape(invariantSchema, parseObject(text)));
}

/** The file that an edit leaves, stored as the one it replaces was: same encoding, same mark. */
export async function editedFile(
  path: string,
  text: string,
  original?: SourceFile,
): Promise<SourceFile> {
  const opened = original && (await openText(original).catch(() => undefined));
  return memoryFile(path, await storeText(utf8(text), opened?.storage ?? PLAIN_UTF8));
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
  return memoryFile(file.path, await storeText(whole, storage));
}

/** What stands before the first entry, between a last and a new one, and after the last. */
function framing(content: Bytes, spans: Span[]): { head: Bytes; separator: Bytes; tail: Bytes } {
  const lineEnd = content.includes(0x0d) ? '\r\n' : '\n';
  const emptyArrayEnd = content.lastIndexOf(0x5d);
  const start = spans[0]?.start ?? (emptyArrayEnd < 0 ? content.length : emptyArrayEnd);
  const head = content.subarray(0, start);
  const tail = content.subarray(spans.at(-1)?.end ?? start);
  return {
    head,
    separator: utf8(head.includes(0x5b) ? `,${lineEnd}` : lineEnd),
    tail: spans.length === 0 && tail.length === 0 ? utf8(lineEnd) : tail,
  };
}
