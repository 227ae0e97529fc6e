import { own } from '../collections';
import { openedTextOf } from '../edit/policy-changes';
import { idsOf } from '../edit/subjects';
import { sameValue } from '../edit/table-changes';
import { isJsonFile, readEntries } from '../files/entries';
import { findFile } from '../files/source';
import { parseJson } from '../format/parse-json';
import { MAPPING_PATH } from '../mapping/schema';
import type {
  Draft,
  DraftEdit,
  EntryEdit,
  FileEdit,
  InvariantEdit,
  RenameEdit,
  TableEdit,
} from '../release/draft';
import type { Inspection } from './context';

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
  // The mapping and the waivers have an offer of their own.
  const isOwnOffer = ({ path }: DraftEdit): boolean =>
    path === MAPPING_PATH || path.startsWith('waivers.');
  const fits: Fit[] = [];
  // A policy's rename is made in the policies' own edits, so it needs all of them.
  const renamesPolicy = (edit: DraftEdit): boolean =>
    edit.kind === 'rename' && edit.subject === 'policy';
  const isOfPolicies = (edit: DraftEdit): boolean =>
    renamesPolicy(edit) || (edit.kind === 'file' && !isJsonFile(edit.path));
  const edits = draft.filter((one) => !isOwnOffer(one));
  for (const edit of edits) {
    if (edit.kind === 'entry') {
      fits.push(await fitEntry(inspection, edit));
    } else if (edit.kind === 'file') {
      fits.push(await fitFile(inspection, edit));
    } else {
      fits.push(fitById(inspection, edit));
    }
  }
  const tied = edits.some(renamesPolicy)
    ? [...edits.entries()].filter(([, edit]) => isOfPolicies(edit))
    : [];
  if (tied.some(([index]) => fits[index] === 'clash'))
    for (const [index] of tied) fits[index] = 'clash';
  return {
    fitting: fits.filter((fit) => typeof fit === 'object'),
    clashing: fits.filter((fit) => fit === 'clash').length,
  };
}

async function fitFile({ release }: Inspection, edit: FileEdit): Promise<Fit> {
  const now = await openedTextOf(release, edit.path).catch(() => undefined);
  if (now === edit.text) return 'present';
  return now === (edit.before ?? null) ? edit : 'clash';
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
  return sameValue(now, edit.text && parseJson(edit.text)) ? 'present' : edit;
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
