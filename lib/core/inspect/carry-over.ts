import { readEntries } from '../files/entries';
import { findFile } from '../files/source';
import { MAPPING_PATH } from '../mapping/schema';
import type { Draft, DraftEdit, EntryEdit } from '../release/draft';
import type { Inspection } from './context';
import { openedText } from './summary';

export interface CarriedDraft {
  /** The edits whose subject is as it was, addressed to where it now stands. */
  fitting: DraftEdit[];
  /** How many concern something that has itself changed. */
  clashing: number;
}

type Fit = DraftEdit | 'present' | 'clash';

/** Holds a draft that was made on an earlier copy of the release against the open one. */
export async function carryOver(
  inspection: Inspection,
  { draft }: { draft: Draft },
): Promise<CarriedDraft> {
  const { release } = inspection;
  // The mapping and the waivers have an offer of their own.
  const isOwnOffer = ({ path }: DraftEdit): boolean =>
    path === MAPPING_PATH || path.startsWith('waivers.');
  const fits: Fit[] = [];
  for (const edit of draft.filter((one) => !isOwnOffer(one))) {
    if (edit.kind === 'entry') {
      fits.push(await fitEntry(inspection, edit));
    } else if (edit.kind === 'file') {
      const now = await openedText(inspection, edit).catch(() => undefined);
      fits.push(now === edit.text ? 'present' : now === (edit.before ?? null) ? edit : 'clash');
    } else {
      fits.push(release.invariants.some(({ id }) => id === edit.id) ? 'present' : edit);
    }
  }
  return {
    fitting: fits.filter((fit) => typeof fit === 'object'),
    clashing: fits.filter((fit) => fit === 'clash').length,
  };
}

async function fitEntry({ release }: Inspection, edit: EntryEdit): Promise<Fit> {
  const file = findFile(release.opened, edit.path);
  let fit: Fit = edit.before === null ? edit : edit.text === null ? 'present' : 'clash';
  for await (const entries of file ? readEntries(file, () => undefined) : []) {
    for (const { text, index } of entries) {
      if (text === edit.text) return 'present';
      if (text === edit.before && typeof fit === 'string') fit = { ...edit, slot: index };
    }
  }
  return fit;
}
