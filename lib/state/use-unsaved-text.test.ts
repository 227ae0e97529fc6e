// @vitest-environment happy-dom
import 'fake-indexeddb/auto';
import { act as drawn, cleanup } from '@testing-library/react';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { fileEditOf, type Subject } from '@/lib/core/draft/draft';
import { listChanges } from '@/lib/core/edit/changes/changes';
import { entryChange } from '@/lib/core/edit/entry-changes';
import { editorText } from '@/lib/core/edit/entry-layout';
import { entryAt, policyAt } from '@/lib/core/edit/subjects';
import { renderInRelease, Tab } from '../../test/tab';
import { act, revert, takeStep } from './changes';
import { updateDraft } from './draft';
import { useRelease } from './release-context';
import { typingName } from './typing';
import { useUnsavedItems, useUnsavedText, type UnsavedText } from './use-unsaved-text';

vi.mock('@/lib/browser/storage/space');

let tab: Tab;

beforeEach(async () => {
  tab = await Tab.open({
    'tasks.jsonl': '{"task_id": "A", "instruction": "Go.", "policies": ["P"]}\n',
    'tools.json': '[{"name": "A", "description": "Go.", "input_schema": {"type": "object"}}]',
    'policies/A.md': '---\nid: A\noverrides: [P]\n---\nGo.\n',
    'policies/P.md': 'Stay.\n',
  });
});
afterEach(cleanup);

function openEditor(kind: Subject, id: string): { current: UnsavedText } {
  cleanup();
  return renderInRelease(() => {
    const { draft } = useRelease();
    const { release } = tab.editing;
    const address = { subject: kind, id };
    const policy = kind === 'policy' ? policyAt(release, address) : undefined;
    const entry = policy ? undefined : entryAt(release, address);
    const edit = policy
      ? (fileEditOf(draft, policy.path) ?? { ...policy, kind: 'file' as const })
      : entry && { ...entry, kind: 'entry' as const, path: entry.file };
    const saved = policy?.text ?? editorText(entry?.text ?? '');
    return useUnsavedText({ subject: edit ? typingName(edit) : '', kind, id }, saved);
  }).result;
}

/** Types, and leaves the editor. Gives the text. */
function type(kind: Subject, id: string): string {
  const editor = openEditor(kind, id);
  const text = `${editor.current.text} typed`;
  drawn(() => editor.current.setText(text));
  cleanup();
  return text;
}

const rename = (subject: Subject, id: string, to: string): Promise<void> =>
  act('renameItem', { subject, id, to }, { label: 'Rename' });
const create = (subject: Subject, id: string): Promise<void> =>
  act('createItem', { subject, id }, { label: 'Add' });
const listed = (): string[] => renderInRelease(useUnsavedItems).result.current.map(({ id }) => id);

describe.each(['task', 'policy', 'tool'] as const)('typing in a %s', (kind) => {
  test.each(['A', 'NEW'])('follows %s through a rename and its undoing', async (id) => {
    await create(kind, 'NEW');
    const text = type(kind, id);
    await rename(kind, id, 'Z');
    expect(listed()).toEqual(['Z']);
    const editor = openEditor(kind, 'Z');
    expect(editor.current).toMatchObject({ text: text.replace(id, 'Z'), isOvertaken: false });
    drawn(() => editor.current.setText(`${editor.current.text}!`));
    cleanup();
    await takeStep('undo');
    expect(openEditor(kind, id).current).toMatchObject({ text: `${text}!`, isOvertaken: false });
  });

  test('goes with a new one that is reverted, and comes back only with that one', async () => {
    await create(kind, 'NEW');
    const text = type(kind, 'NEW');
    for (const change of await listChanges(tab.editing.inspection)) await revert(change);
    expect(listed()).toEqual([]);
    await create(kind, 'NEW');
    expect(openEditor(kind, 'NEW').current.isDirty).toBe(false);
    cleanup();
    await takeStep('undo');
    await takeStep('undo');
    expect(openEditor(kind, 'NEW').current.text).toBe(text);
  });

  test('comes back when its deletion is undone', async () => {
    const text = type(kind, 'A');
    await act('deleteItem', { subject: kind, id: 'A' }, { label: 'Delete' });
    expect(listed()).toEqual([]);
    await takeStep('undo');
    expect(openEditor(kind, 'A').current.text).toBe(text);
  });
});

test.each(['task', 'policy'] as const)('typing in a %s follows what it refers to', async (kind) => {
  const text = type(kind, 'A');
  await rename('policy', 'P', 'Q');
  const expected = { text: text.replace('P', 'Q'), isOvertaken: false };
  expect(openEditor(kind, 'A').current).toMatchObject(expected);
});

test('typing that an edit has overtaken says so, and still takes the new id', async () => {
  const text = type('policy', 'A');
  const edited = { path: 'policies/A.md', text: '---\nid: A\n---\nOther.\n' };
  await act('editPolicy', edited, { label: 'Edit' });
  await rename('policy', 'A', 'Z');
  const expected = { text: text.replace('A', 'Z'), isOvertaken: true };
  expect(openEditor('policy', 'Z').current).toMatchObject(expected);
});

test.each([
  ['nothing', 'Run.', true],
  ['more', 'Run far.', false],
  ['the old text again', 'Go.', false],
])('a slow save during which %s is typed', async (_what, words, isDone) => {
  const editor = openEditor('task', 'A');
  const opened = editor.current.text;
  drawn(() => editor.current.setText(opened.replace('Go.', '  Run.').replace('"  ', '  "')));
  const item = entryAt(tab.editing.release, { subject: 'task', id: 'A' });
  const resume = tab.stall();
  let saving: Promise<unknown> | undefined;
  drawn(() => {
    saving = editor.current.save(() => updateDraft(entryChange(item, editor.current.text)));
  });
  const last = opened.replace('Go.', words);
  if (!isDone) drawn(() => editor.current.setText(last));
  resume();
  expect(await drawn(() => saving)).toMatchObject({ isDone });
  expect(tab.editing.release.tasks[0]?.value.instruction).toBe('Run.');
  const expected = { text: last, isDirty: !isDone, isOvertaken: false };
  expect(editor.current).toMatchObject(expected);
  expect(openEditor('task', 'A').current).toMatchObject(expected);
});
