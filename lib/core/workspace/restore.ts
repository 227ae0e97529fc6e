import { groupBy } from '../collections';
import { tryParseJson } from '../format/parse-json';
import { isJsonObject } from '../format/json';
import { valueText } from '../format/values';
import type { DraftEdit } from '../release/draft';
import { isRename, isWholeFile } from './overtaken';
import {
  sameWork,
  WORK_KINDS,
  workKey,
  type StoredEdit,
  type Work,
  type WorkKind,
  type WorkLists,
  type Workspace,
} from './workspace';

/** Something in a backup that this browser lacks or has otherwise. It is restored whole or not at all. */
export interface Restorable<Kind extends WorkKind = WorkKind> {
  kind: Kind;
  label: string;
  /** The release that it belongs to. */
  release: string | undefined;
  records: Work[Kind][];
  /** What this browser has in its place, which restoring it would replace. */
  replaces: Work[Kind][];
}

export interface RestorePlan {
  items: Restorable[];
  /** How many of the backup's records are already here. */
  present: number;
}

export function planRestore(here: Workspace, backup: Workspace): RestorePlan {
  const names = new Map(
    [...backup.releases, ...here.releases].map(({ fingerprint, name }) => [fingerprint, name]),
  );
  const all = WORK_KINDS.flatMap((kind) => itemsOf(kind, here, backup, names));
  const items = all.filter((item) => !isPresent(item));
  const present = all.filter(isPresent).reduce((sum, { records }) => sum + records.length, 0);
  return { items, present };
}

/** The latest time at which any of the records was saved, or 0 if that is not known. */
export function lastSaved(records: readonly Work[WorkKind][]): number {
  return records.reduce(
    (last, record) => Math.max(last, 'savedAt' in record ? record.savedAt : 0),
    0,
  );
}

function itemsOf<Kind extends WorkKind>(
  kind: Kind,
  here: WorkLists,
  backup: WorkLists,
  names: ReadonlyMap<string, string>,
): Restorable<Kind>[] {
  const bundleOf = editBundles(here.edits, backup.edits);
  const unitOf = (record: Work[Kind]): string =>
    ('edit' in record ? bundleOf(record) : undefined) ?? JSON.stringify(workKey(kind, record));
  const mine = groupBy<Work[Kind], string>(here[kind], unitOf);
  return [...groupBy<Work[Kind], string>(backup[kind], unitOf)].map(([unit, records]) => {
    const [first] = records as [Work[Kind]];
    const isBundle = 'edit' in first && bundleOf(first) !== undefined;
    return {
      kind,
      label: isBundle ? 'The whole draft' : LABELS[kind](first),
      release: 'fingerprint' in first ? names.get(first.fingerprint) : undefined,
      records,
      replaces: mine.get(unit) ?? [],
    };
  });
}

/**
 * Edits of different things can be mixed, unless one side has replaced a file that the other edits
 * within, or has renamed an id. Such a draft is one unit.
 */
function editBundles(
  here: readonly StoredEdit[],
  backup: readonly StoredEdit[],
): (record: StoredEdit) => string | undefined {
  const mine = groupBy(here, ({ fingerprint }) => fingerprint);
  const tangled = [...groupBy(backup, ({ fingerprint }) => fingerprint)].filter(
    ([fingerprint, theirs]) => {
      const ours = mine.get(fingerprint) ?? [];
      const [onlyOurs, onlyTheirs] = [editsNotIn(ours, theirs), editsNotIn(theirs, ours)];
      return underlies(onlyOurs, onlyTheirs) || underlies(onlyTheirs, onlyOurs);
    },
  );
  const fingerprints = new Set(tangled.map(([fingerprint]) => fingerprint));
  return ({ fingerprint }) => (fingerprints.has(fingerprint) ? fingerprint : undefined);
}

function editsNotIn(records: readonly StoredEdit[], others: readonly StoredEdit[]): DraftEdit[] {
  const byId = new Map(others.map((other) => [other.id, other]));
  return records.filter((record) => !sameWork(record, byId.get(record.id))).map(({ edit }) => edit);
}

function underlies(edits: readonly DraftEdit[], others: readonly DraftEdit[]): boolean {
  const edited = new Set(others.filter((other) => !isWholeFile(other)).map(({ path }) => path));
  return edits.some(
    (edit) => (isRename(edit) && others.length > 0) || (isWholeFile(edit) && edited.has(edit.path)),
  );
}

function isPresent({ records, replaces }: Restorable): boolean {
  return records.every((record) => replaces.some((mine) => sameWork(mine, record)));
}

const LABELS: { [Kind in WorkKind]: (record: Work[Kind]) => string } = {
  edits: ({ edit }) => editLabel(edit),
  reviews: ({ review: { episode_id: id, note } }) =>
    note === '' ? `Review of ${id}` : `Review of ${id}: “${note}”`,
  specs: ({ name }) => `Spec “${name}”`,
  mappings: () => 'Mapping and waivers',
  signers: ({ principals, key }) => `Trust in ${principals.join(', ')} (…${key.slice(-12)})`,
};

function editLabel(edit: DraftEdit): string {
  if (edit.kind === 'file') return edit.path;
  if (edit.kind === 'rename') return `${edit.id} renamed to ${edit.text}`;
  if (edit.kind !== 'entry') return `${edit.id} in ${edit.path}`;
  const entry = tryParseJson(edit.text ?? edit.before ?? '');
  const id = isJsonObject(entry) ? (entry.task_id ?? entry.id ?? entry.name) : undefined;
  return `${id === undefined ? 'An entry' : valueText(id)} in ${edit.path}`;
}
