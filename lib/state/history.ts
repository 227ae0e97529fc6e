import { create } from 'zustand';
import { editId, type DraftChange } from '@/lib/core/release/draft';
import type { View } from './route';
import type { OpenRelease } from './session';
import type { ParkedTyping } from './typing';

const STEPS_KEPT = 100;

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

interface History extends Record<Direction, Step[]> {
  /** The opening of a release that the steps belong to. */
  client: OpenRelease['client'] | undefined;
}

const EMPTY: History = { client: undefined, undo: [], redo: [] };

/** What this tab has done to the draft since it opened the release, the latest step last. */
export const useHistory = create<History>(() => EMPTY);

export function historyOf({ client }: OpenRelease, history = useHistory.getState()): History {
  return history.client === client ? history : EMPTY;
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
  const { undo, redo } = historyOf(release);
  const idsIn = ({ put, remove }: Required<DraftChange>): string[] => [
    ...put.map(editId),
    ...remove,
  ];
  const ours = new Set([...undo, ...redo].flatMap(({ change }) => idsIn(change)));
  const changed = idsIn(theirs);
  // A rename reaches into every other edit.
  const hasRename = [...ours, ...changed].some((id) => id.startsWith('["rename",'));
  if (changed.some((id) => hasRename || ours.has(id))) useHistory.setState(EMPTY);
}
