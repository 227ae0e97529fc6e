import { own } from '../collections';
import { idsOf } from '../edit/subjects';
import { readEntries } from '../files/entries';
import { findFile } from '../files/source';
import { stringifyJson } from '../format/json';
import { parseJson } from '../format/parse-json';
import { MAPPING_PATH } from '../mapping/schema';
import type {
  Draft,
  DraftEdit,
  EntryEdit,
  InvariantEdit,
  RenameEdit,
  TableEdit,
} from '../release/draft';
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
      fits.push(fitById(inspection, edit));
    }
  }
  return {
    fitting: fits.filter((fit) => typeof fit === 'object'),
    clashing: fits.filter((fit) => fit === 'clash').length,
  };
}

function fitById({ release }: Inspection, edit: InvariantEdit | TableEdit | RenameEdit): Fit {
  if (edit.kind === 'rename') {
    const has = (id: string): boolean => idsOf(release, edit.subject).includes(id);
    if (has(edit.id)) return has(edit.text) ? 'clash' : edit;
    return has(edit.text) ? 'present' : 'clash';
  }
  const now =
    edit.kind === 'table'
      ? own(release.mapping.tables, edit.id)
      : release.invariants.find(({ id }) => id === edit.id);
  if (edit.kind === 'table' && !now) return 'clash';
  const sorted = (value: unknown): string => stringifyJson(value, { sortKeys: true });
  return sorted(now) === sorted(edit.text && parseJson(edit.text)) ? 'present' : edit;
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
