import { create } from 'zustand';
import { loadHistory, saveHistory } from '@/lib/browser/storage/history';
import { changeBetween, editId, type Draft, type DraftChange } from '@/lib/core/draft/draft';
import type { View } from './route';
import type { OpenRelease } from './session';
import type { ParkedTyping } from './typing';

const STEPS_KEPT = 100;
/** All steps are written at each save, so old ones give way to large ones. */
const CHARACTERS_STORED = 20_000_000;

/** One thing that the user did, however many edits it took. */
export interface Action {
  /** As a command: "Rename POL-01 to POL-LIMIT". */
  label: string;
  /** The page that it took away, and the one that it brought in its place. */
  moved?: { from?: View; to?: View };
}

export interface Step extends Action {
  /** Undoes the action, or does it again. */
  change: Required<DraftChange>;
  typing?: ParkedTyping;
}

export type Direction = 'undo' | 'redo';

interface Steps extends Record<Direction, Step[]> {
  /** Something else has changed the draft too, so a step may bring back an id that is taken. */
  isShared: boolean;
}

interface History extends Steps {
  /** The opening of a release that the steps belong to. */
  client: OpenRelease['client'] | undefined;
}

interface StoredHistory extends Steps {
  /** The draft that the steps lead on from. */
  draft: Draft;
}

const EMPTY: History = { client: undefined, undo: [], redo: [], isShared: false };

/** What this tab has done to the draft, the latest step last. */
export const useHistory = create<History>(() => EMPTY);

export function historyOf({ client }: OpenRelease, history = useHistory.getState()): History {
  return history.client === client ? history : EMPTY;
}

/** Takes up the steps from before a reload. Call it before they are used or added to. */
export async function recallHistory(release: OpenRelease): Promise<void> {
  const { client, fingerprint } = release;
  if (useHistory.getState().client === client) return;
  // Without storage there is no draft to undo either.
  const stored = (await loadHistory(fingerprint).catch(() => undefined)) as
    StoredHistory | undefined;
  const { draft = release.draft, ...steps } = stored ?? {};
  useHistory.setState({ ...EMPTY, ...steps, client });
  noteOthersChange(release, changeBetween(draft, release.draft));
}

/** It never fails: the draft itself is stored by now, and undo goes on working in this page. */
export async function storeHistory(release: OpenRelease, draft: Draft): Promise<void> {
  const { undo, redo, isShared } = historyOf(release);
  const stored: StoredHistory = { undo: latestOf(undo), redo: latestOf(redo), isShared, draft };
  await saveHistory(release.fingerprint, stored).catch(() => undefined);
}

/** At least one, however large. */
function latestOf(steps: readonly Step[]): Step[] {
  let room = CHARACTERS_STORED;
  const first = steps.findLastIndex(({ change }) => {
    for (const { text } of change.put) room -= text?.length ?? 0;
    return room < 0;
  });
  return steps.slice(Math.max(first, 0));
}

/** Records the step that reverses what was just done: anew, or by undo or redo. */
export function recordStep(release: OpenRelease, step: Step, by?: Direction): void {
  const { undo, redo } = historyOf(release);
  const steps =
    by === 'undo'
      ? { undo: undo.slice(0, -1), redo: [...redo, step] }
      : { undo: [...undo, step].slice(-STEPS_KEPT), redo: by === 'redo' ? redo.slice(0, -1) : [] };
  useHistory.setState({ client: release.client, ...steps });
}

/** Once another tab has changed what the steps rest on, taking them would undo its work. */
export function noteOthersChange(release: OpenRelease, theirs: Required<DraftChange>): void {
  const { undo, redo, client } = historyOf(release);
  const idsIn = ({ put, remove }: Required<DraftChange>): string[] => [
    ...put.map(editId),
    ...remove,
  ];
  const ours = new Set([...undo, ...redo].flatMap(({ change }) => idsIn(change)));
  const changed = idsIn(theirs);
  if (changed.length === 0 || ours.size === 0) return;
  // A rename reaches into every other edit.
  const hasRename = [...ours, ...changed].some((id) => id.startsWith('["rename",'));
  const clashes = changed.some((id) => hasRename || ours.has(id));
  useHistory.setState(clashes ? { ...EMPTY, client } : { isShared: true });
}
