// @vitest-environment happy-dom
import 'fake-indexeddb/auto';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { changeDraft, loadDraft } from '@/lib/browser/storage/drafts';
import { tellEveryTab } from '@/lib/browser/storage/news';
import type { DraftChange } from '@/lib/core/draft/draft';
import { idsOf } from '@/lib/core/edit/subjects';
import { Tab } from '../../test/tab';
import { act, revertAll } from './changes';
import { editDraft, followOtherTabs, resumeHistory, retrace, updateDraft } from './draft';
import { currentRelease } from './session';

vi.mock('@/lib/browser/storage/space');

let tab: Tab;
let stopFollowing: () => void;

const note = (path: string, text: string): DraftChange => ({ put: [{ kind: 'file', path, text }] });
const write = (path: string, text: string): Promise<void> => updateDraft(note(path, text), text);
const taskIds = (): string[] => idsOf(tab.editing.release, 'task');

/** The draft's texts, which storage, the page and the reading must agree on. */
async function texts(): Promise<(string | null)[]> {
  const stored = await loadDraft(tab.fingerprint);
  expect(currentRelease()?.draft).toEqual(stored);
  expect(tab.editing.release.draft).toEqual(stored);
  return stored.map(({ text }) => text).sort();
}

async function inOtherTab(change: DraftChange): Promise<void> {
  await changeDraft(tab.fingerprint, change);
  tellEveryTab({ kind: 'edits', fingerprint: tab.fingerprint });
  await resumeHistory();
}

beforeEach(async () => {
  sessionStorage.clear();
  tab = await Tab.open({ 'tasks.jsonl': '{"task_id": "A", "instruction": "Go."}\n' });
  stopFollowing = followOtherTabs();
});
afterEach(() => stopFollowing());

describe('the queue', () => {
  test('applies changes in order, each on the last, while a slow one is under way', async () => {
    const resume = tab.stall();
    const saves = [
      write('a.txt', '1'),
      write('a.txt', '2'),
      editDraft(({ draft }) => note('b.txt', `after ${draft[0]?.text}`), { label: 'b' }),
    ];
    resume();
    await Promise.all(saves);
    expect(await texts()).toEqual(['2', 'after 2']);
    await Promise.all([retrace('undo'), retrace('undo')]);
    expect(await texts()).toEqual(['1']);
  });

  test('has the browser ask before a reload, only until a change is stored', async () => {
    const asks = (): boolean => !dispatchEvent(new Event('beforeunload', { cancelable: true }));
    const resume = tab.stall();
    const saving = write('a.txt', '1');
    expect(asks()).toBe(true);
    await vi.waitFor(() => expect(asks()).toBe(false));
    expect(await loadDraft(tab.fingerprint)).toHaveLength(1);
    resume();
    await saving;
    await editDraft(() => Promise.reject(new Error('No.')), { label: 'Fail' }).catch(String);
    expect(asks()).toBe(false);
  });

  test('goes on after a change that fails, which leaves no step', async () => {
    const failing = editDraft(() => Promise.reject(new Error('No.')), { label: 'Fail' });
    const next = write('a.txt', '1');
    await expect(failing).rejects.toThrow('No.');
    await next;
    expect([(await retrace('undo'))?.label, await retrace('undo')]).toEqual(['1', undefined]);
  });

  test('refuses to write over an edit that this tab has not heard of, and then shows it', async () => {
    await changeDraft(tab.fingerprint, note('a.txt', 'theirs'));
    await expect(write('a.txt', 'mine')).rejects.toThrow('another tab changed a.txt first');
    expect(await texts()).toEqual(['theirs']);
  });
});

describe('undo', () => {
  test('and redo go on after a reload, and in a tab that is opened later', async () => {
    for (const text of ['1', '2']) await write('a.txt', text);
    await revertAll();
    await tab.reload();
    await retrace('undo');
    await retrace('undo');
    expect(await texts()).toEqual(['1']);
    sessionStorage.clear();
    await tab.reload();
    await retrace('redo');
    expect(await texts()).toEqual(['2']);
  });

  test('after a reload takes back this tab’s action, and not a later one of another', async () => {
    await write('a.txt', 'mine');
    const mine = sessionStorage.getItem('waybill.tab') ?? '';
    sessionStorage.clear();
    await tab.reload();
    await write('b.txt', 'theirs');
    sessionStorage.setItem('waybill.tab', mine);
    await tab.reload();
    await retrace('undo');
    expect(await texts()).toEqual(['theirs']);
  });

  test('leaves alone what was changed while the tab was closed', async () => {
    await write('a.txt', 'mine');
    await changeDraft(tab.fingerprint, note('a.txt', 'theirs'));
    await tab.reload();
    expect(await retrace('undo')).toBeUndefined();
    expect(await texts()).toEqual(['theirs']);
  });

  test('does not bring back a task whose id another tab has given away', async () => {
    await act('deleteItem', { subject: 'task', id: 'A' }, { label: 'Delete' });
    const text = '{"task_id": "A", "instruction": "Stay."}';
    await inOtherTab({
      put: [{ kind: 'entry', path: 'tasks.jsonl', slot: 'new', before: null, text }],
    });
    await expect(retrace('undo')).rejects.toThrow('Another task has since become "A"');
    expect(taskIds()).toEqual(['A']);
  });
});
