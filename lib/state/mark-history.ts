import { setMark } from '@/lib/core/review/changes';
import type { Mark, Subject } from '@/lib/core/review/entries';
import type { TaskBasis } from '@/lib/core/review/task-versions';
import { undoCommands } from './changes';
import { useCommands } from './commands';
import { reportFailure } from './draft';
import type { Direction } from './history';
import { toast } from './notices';
import { useRelease } from './release-context';
import { changeReview } from './reviews';
import type { View } from './route';
import { navigate } from './router';
import type { OpenRelease } from './session';

interface MarkStep {
  subject: Subject & { kind: 'task' };
  basis: TaskBasis;
  from: Mark['value'];
  to: Mark['value'];
  /** Where it was made. */
  view: View;
}

/** Each tab's own, for as long as the release stays open. */
const histories = new WeakMap<OpenRelease['client'], Record<Direction, MarkStep[]>>();

function write(release: OpenRelease, { subject, basis }: MarkStep, value: Mark['value']): void {
  changeReview(release, (stamp, review) => setMark(review, stamp, { subject, value, basis })).catch(
    reportFailure,
  );
}

export function markTask(release: OpenRelease, step: MarkStep): void {
  const { undo = [] } = histories.get(release.client) ?? {};
  histories.set(release.client, { undo: [...undo, step], redo: [] });
  write(release, step, step.to);
}

function takeStep(release: OpenRelease, direction: Direction): void {
  const history = histories.get(release.client);
  const step = history?.[direction].pop();
  if (!history || !step) {
    toast(`No mark to ${direction}`);
    return;
  }
  const isUndo = direction === 'undo';
  history[isUndo ? 'redo' : 'undo'].push(step);
  write(release, step, isUndo ? step.from : step.to);
  navigate(step.view, { replace: true });
  toast(`${isUndo ? 'Undone' : 'Redone'}: your mark on ${step.subject.id}`);
}

/** While tasks are reviewed, undo means the last mark, and not an edit that is out of sight. */
export function useMarkUndo(): void {
  const release = useRelease();
  const titles = { undo: 'Undo your last mark', redo: 'Redo the mark' };
  useCommands(undoCommands(titles, (direction) => takeStep(release, direction)));
}
