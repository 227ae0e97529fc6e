import { useEffect } from 'react';
import type { ArgumentsOf } from '@/lib/browser/worker/questions';
import { editId } from '@/lib/core/draft/draft';
import type { ChangeItem } from '@/lib/core/edit/changes/change';
import type { editActions } from '@/lib/core/edit/questions';
import { useCommands, type Command } from './commands';
import { editDraft, reportFailure, resumeHistory, retrace } from './draft';
import type { Action, Direction } from './history';
import { toast } from './notices';
import { useRelease } from './release-context';
import type { View } from './route';
import { navigate, useRoute } from './router';
import { ask, useAnswer } from './use-answer';
import { targetView } from './views';

const NO_CHANGES: ChangeItem[] = [];

/** The draft, item by item. Absent while it is first worked out. */
export function useChanges(): ChangeItem[] | undefined {
  const isEdited = useRelease().draft.length > 0;
  const { data } = useAnswer('listChanges', isEdited ? {} : null);
  return isEdited ? data : NO_CHANGES;
}

/** Has the worker work out an edit, and saves it as one step to undo. */
export async function act<Name extends keyof typeof editActions>(
  name: Name,
  given: ArgumentsOf<Name>,
  action: Action,
): Promise<void> {
  await editDraft((release) => ask(release, name, given), action);
  follow(action.moved?.from, action.moved?.to);
}

export function revert({ key, name, was, state, address }: ChangeItem): Promise<void> {
  const viewOf = (id: string): View | undefined =>
    address && targetView({ kind: address.subject, id });
  const moves = state === 'added' || was !== undefined;
  const moved = moves
    ? { from: viewOf(name), to: was === undefined ? undefined : viewOf(was) }
    : undefined;
  return act('revertChange', { key }, { label: `Revert ${name}`, moved });
}

export async function revertAll(): Promise<void> {
  await editDraft(({ draft }) => ({ remove: draft.map(editId) }), { label: 'Revert all' });
}

export async function takeStep(direction: Direction): Promise<void> {
  const step = await retrace(direction);
  if (!step) {
    toast(`Nothing to ${direction}`);
    return;
  }
  const { from, to } = step.moved ?? {};
  if (direction === 'undo') follow(to, from);
  else follow(from, to);
  toast(`${direction === 'undo' ? 'Undone' : 'Redone'}: ${step.label}`);
}

export function useUndoCommands(): void {
  const { client } = useRelease();
  useEffect(() => void resumeHistory(), [client]);
  const titles = { undo: 'Undo the last change to the draft', redo: 'Redo the change' };
  useCommands(
    undoCommands(titles, (direction) => void takeStep(direction).catch(reportFailure)),
    { isGlobal: true },
  );
}

export function undoCommands(
  titles: Record<Direction, string>,
  take: (direction: Direction) => void,
): Command[] {
  const keys = { undo: ['mod+z'], redo: ['mod+shift+z', 'mod+y'] };
  return (['undo', 'redo'] as const).map((direction) => ({
    title: titles[direction],
    keys: keys[direction],
    yieldsToTyping: true,
    run: () => take(direction),
  }));
}

/** Leaves the page of what no longer exists, for what took its place or else for its list. */
function follow(gone: View | undefined, come: View | undefined): void {
  const { screen, path, params } = useRoute.getState();
  if (gone?.screen !== screen || (path.length > 0 && gone.path?.[0] !== path[0])) return;
  navigate({ screen, path: come?.path ?? [], params: { q: params.q } }, { replace: true });
}
