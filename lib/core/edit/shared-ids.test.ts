import { describe, expect, test } from 'vitest';
import { Editing } from '../../../test/editing';
import type { Files } from '../../../test/files';
import { tauFixture } from '../../../test/tau-fixture';
import { carryOver } from './carry-over';
import { entryChange } from './entry-changes';
import { entryAt, idsOf } from './subjects';

const policy = (id: string): string => `---\nid: ${id}\n---\nText.\n`;
const filesWith = (ids: string[], more: Files = {}): Files => ({
  'tasks.jsonl': ids.map((id) => `{"task_id": "${id}", "instruction": "Do it."}\n`).join(''),
  'tools.json': JSON.stringify(ids.map((name) => ({ name, input_schema: { type: 'object' } }))),
  ...Object.fromEntries(ids.map((id, index) => [`policies/${index}.md`, policy(id)])),
  ...more,
});

describe.each(['task', 'tool', 'policy'] as const)('the id of a %s', (subject) => {
  test.each(['createItem', 'renameItem'] as const)('is not shared after %s', async (action) => {
    const editing = await Editing.open(filesWith(['A', 'B']));
    await editing.do('deleteItem', { subject, id: 'A' });
    await editing.do(action, { subject, id: action === 'createItem' ? 'A' : 'B', to: 'A' });
    const deleted = (await editing.changes()).find((change) => change.startsWith('deleted'));
    await expect(editing.revert(deleted ?? '')).rejects.toThrow(`${subject} has since become "A"`);
  });

  test('may be shared again where the files share it', async () => {
    const editing = await Editing.open(filesWith(['A', 'A']));
    await editing.do('deleteItem', { subject, id: 'A' });
    await editing.revert(`deleted ${subject} A`);
    expect(idsOf(editing.release, subject)).toEqual(['A', 'A']);
  });

  test('is not carried over to files that have it by now', async () => {
    const earlier = await Editing.open(filesWith(['A']));
    for (const id of ['B', 'C']) await earlier.do('createItem', { subject, id });
    const later = await Editing.open(filesWith(['A', 'B']));
    const { fitting, clashing } = await carryOver(later.inspection, earlier.release);
    await later.apply({ put: fitting });
    expect([idsOf(later.release, subject).sort(), clashing]).toEqual([['A', 'B', 'C'], 1]);
  });
});

test('a task that took a deleted one’s id is not carried over without the deletion', async () => {
  const earlier = await Editing.open(filesWith(['A', 'B']));
  await earlier.do('deleteItem', { subject: 'task', id: 'A' });
  const item = entryAt(earlier.release, { subject: 'task', id: 'B' });
  await earlier.apply(entryChange(item, item.text.replace('"B"', '"A"')));
  const tasks =
    '{"task_id": "A", "instruction": "New."}\n{"task_id": "B", "instruction": "Do it."}\n';
  const later = await Editing.open(filesWith(['A', 'B'], { 'tasks.jsonl': tasks }));
  expect(await carryOver(later.inspection, earlier.release)).toEqual({ fitting: [], clashing: 2 });
});

test('a new task among tau2’s is graded by its reference, as they are', async () => {
  const editing = await Editing.open(tauFixture());
  await editing.do('createItem', { subject: 'task', id: 'new' });
  const task = editing.release.tasks.at(-1)?.value;
  expect(task).toMatchObject({ task_id: 'new', reference: { calls: [] } });
  expect(task).not.toHaveProperty('expected_state');
});
