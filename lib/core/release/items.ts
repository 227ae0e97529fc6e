import { entryEditsOf, fileEditOf, type Draft, type EntryEdit } from '../draft/draft';
import { staleEditMessage } from '../draft/draft-files';
import type { EntryRenamer } from '../draft/rename-entry';
import type { Problem } from '../errors';
import { lineProblem, parseObject, readEntries, type Entry } from '../files/entries';
import type { SourceFile } from '../files/source';
import type { JsonObject } from '../format/json';
import type { Warehouse } from '../tables/warehouse';
import { Interner } from './interner';
import { ShelvedContent, ShelvedItem } from './shelved-item';

/** A task, tool, note or waiver, with where it came from. */
export interface Item<T> {
  value: T;
  file: string;
  /** Its line in the file as opened. A new item has none. */
  line: number | undefined;
  slot: EntryEdit['slot'];
  /** Its JSON as it stands, in the release's own field names. */
  text: string;
  /** Its JSON as opened. Null for a new item. */
  before: string | null;
  /** Its JSON without an edit of its own, where a rename makes that differ from `before`. */
  renamed?: string | undefined;
}

export interface ItemSource<T> {
  files: readonly SourceFile[];
  /** Identifies `read`: files are parsed again only when this changes. */
  cacheKey: unknown[];
  read: (value: JsonObject, place: Pick<Entry, 'file' | 'index'>) => T;
  renamer: EntryRenamer;
}

type Refused = Pick<Item<never>, 'line' | 'slot' | 'before' | 'renamed'> & { problem: Problem };
type Parsed<T> = (Item<T> | Refused) & { slot: number };

/** The items of some files, with the draft's edits applied. */
export async function readItems<T extends object>(
  warehouse: Warehouse,
  { files, cacheKey, read, renamer }: ItemSource<T>,
  draft: Draft,
  report: (problem: Problem) => void,
): Promise<Item<T>[]> {
  const items: Item<T>[] = [];
  for (const file of files) {
    const cache = warehouse.cache.scope(file);
    const opened = await cache.memoize(cacheKey, () => parseFile(warehouse, file, read));
    opened.problems.forEach((problem) => report(problem));
    const parsed =
      renamer.renames.length === 0 || fileEditOf(draft, file.path)
        ? opened.parsed
        : await cache.memoize([...cacheKey, renamer.renames], () =>
            Promise.resolve(opened.parsed.map((entry) => renamedEntry(entry, { read, renamer }))),
          );

    const edits = new Map(entryEditsOf(draft, file.path).map((edit) => [edit.slot, edit]));
    const addEdited = (
      { slot, text, before }: EntryEdit,
      { line, renamed }: Partial<Parsed<T>> = {},
    ): void => {
      if (text === null) return;
      try {
        const index = typeof slot === 'number' ? slot : items.length;
        const value = read(parseObject(text), { file: file.path, index });
        items.push({ value, file: file.path, line, slot, text, before, renamed });
      } catch (error) {
        report({ ...lineProblem({ file: file.path, line: line ?? 1 }, error), line });
      }
    };

    for (const entry of parsed) {
      const edit = edits.get(entry.slot);
      if (edit && edit.before === entry.before) {
        edits.delete(entry.slot);
        addEdited(edit, entry);
      } else if ('problem' in entry) {
        report(entry.problem);
      } else {
        items.push(entry);
      }
    }
    for (const edit of edits.values()) {
      if (typeof edit.slot === 'string') addEdited(edit);
      else report({ code: 'file.note', file: file.path, message: staleEditMessage(edit) });
    }
  }
  return items;
}

function renamedEntry<T>(
  entry: Parsed<T>,
  { read, renamer }: Pick<ItemSource<T>, 'read' | 'renamer'>,
): Parsed<T> {
  if ('problem' in entry) return entry;
  const { file, line, slot, text: before } = entry;
  const renamed = renamer.rename(before);
  if (renamed === before) return entry;
  const value = read(parseObject(renamed), { file, index: slot });
  return { value, file, line, slot, text: renamed, before, renamed };
}

async function parseFile<T extends object>(
  warehouse: Warehouse,
  file: SourceFile,
  read: ItemSource<T>['read'],
): Promise<{ parsed: Parsed<T>[]; problems: Problem[] }> {
  const { shelf } = warehouse;
  const interner = new Interner(warehouse, file.path);
  const parsed: Parsed<T>[] = [];
  const problems: Problem[] = [];
  let length = 0;
  for await (const entries of readEntries(file, (problem) => problems.push(problem))) {
    for (const entry of entries) {
      const { line, index: slot } = entry;
      let whole: T;
      try {
        whole = read(entry.value, entry);
      } catch (error) {
        parsed.push({ line, slot, before: entry.text, problem: lineProblem(entry, error) });
        continue;
      }
      // A compressed file's size does not tell how large it is.
      length += entry.text.length;
      const content = { text: entry.text, value: whole };
      if (shelf && Math.max(file.size, length) >= shelf.fromBytes) {
        const shelved = interner.intern(content, () => new ShelvedContent(entry, shelf, read));
        parsed.push(new ShelvedItem(entry, shelved));
        continue;
      }
      const { text, value } = interner.intern(content);
      parsed.push({ value, file: file.path, line, slot, text, before: text });
    }
  }
  return { parsed, problems };
}
