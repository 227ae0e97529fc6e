import { editId, type DraftChange } from '../draft/draft';
import { sameJsonTokens } from '../format/layout-json';
import type { Item } from '../release/items';
import { laidOutLike } from './entry-layout';

export type EntryPlace = Pick<Item<unknown>, 'file' | 'slot' | 'before' | 'renamed'> & {
  text?: string;
};

/**
 * Saves an item's JSON, laid out as it stands in its file, or with null deletes it. If only its
 * whitespace differs from the original, that is no edit.
 */
export function entryChange(item: EntryPlace, json: string | null): DraftChange {
  const { file: path, slot, before } = item;
  const unedited = item.renamed ?? before;
  const place = { kind: 'entry' as const, path, slot, before };
  const isNoEdit =
    json === null || unedited === null ? json === unedited : sameJsonTokens(unedited, json);
  if (isNoEdit) return { remove: [editId(place)] };
  const text = json === null ? null : laidOutLike(json, unedited ?? item.text ?? '');
  return { put: [{ ...place, text }] };
}
