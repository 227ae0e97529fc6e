import { afterEach, expect, test } from 'vitest';
import type { DraftEdit } from '@/lib/core/draft/draft';
import { renameEdit } from '@/lib/core/draft/renames';
import { historyOf, noteOthersChange, recordStep, useHistory, type Step } from './history';
import type { OpenRelease } from './session';

/** The history only tells one client from another. */
const opening = (): OpenRelease => ({ client: {} }) as unknown as OpenRelease;
const release = opening();
const editOf = (path: string): DraftEdit => ({ kind: 'file', path, text: '' });
const step = (label: string): Step => ({ label, change: { put: [editOf(label)], remove: [] } });
const labels = (of = release): string[][] =>
  [historyOf(of).undo, historyOf(of).redo].map((steps) => steps.map(({ label }) => label));

afterEach(() => useHistory.setState(useHistory.getInitialState()));

test('steps move between undo and redo, and a new action ends the redoing', () => {
  for (const label of ['a', 'b', 'c']) recordStep(release, step(label));
  for (const label of ['c', 'b']) recordStep(release, step(label), 'undo');
  recordStep(release, step('b'), 'redo');
  expect(labels()).toEqual([['a', 'b'], ['c']]);
  recordStep(release, step('d'));
  expect(labels()).toEqual([['a', 'b', 'd'], []]);
  expect(labels(opening())).toEqual([[], []]);
});

test.each([
  ['another item', editOf('b'), ['a']],
  ['the same item', editOf('a'), []],
  ['an id', renameEdit({ subject: 'task', from: 'x', to: 'y' }), []],
])('when another tab changes %s, only what is safe can still be undone', (_what, edit, left) => {
  recordStep(release, step('a'));
  noteOthersChange(release, { put: [edit], remove: [] });
  expect(labels()).toEqual([left, []]);
});
