import { changeDraft, loadDraft, type DraftChange } from '@/lib/browser/storage/drafts';
import { OvertakenError } from '@/lib/browser/storage/errors';
import { watchWork } from '@/lib/browser/storage/news';
import { messageOf } from '@/lib/core/errors';
import { oneLineJson, sameJsonTokens } from '@/lib/core/format/layout-json';
import { editId, type Draft, type DraftEdit } from '@/lib/core/release/draft';
import type { Item } from '@/lib/core/release/items';
import { changedDraft } from '@/lib/core/workspace/overtaken';
import { whileBusy } from './activity';
import { toast } from './notices';
import { currentRelease, nextRevision, setSession } from './session';

let lastChange: Promise<unknown> = Promise.resolve();

/** Changes apply one after another, so that the worker's reading always matches the stored draft. */
function inTurn(change: () => Promise<void>): Promise<void> {
  const done = lastChange.then(change);
  lastChange = done.catch(() => undefined);
  return whileBusy(done);
}

async function readAgain(): Promise<void> {
  const release = currentRelease();
  if (!release) return;
  const draft = await loadDraft(release.fingerprint);
  const reading = await release.client.read(draft);
  if (currentRelease()?.client !== release.client) return;
  setSession({
    status: 'open',
    release: { ...release, ...reading, draft, revision: nextRevision() },
  });
}

/** For each change that waits its turn, the draft that it was made on. */
const waiting = new Set<{ seen: Draft }>();

/**
 * Resolves once the change is stored and the release has been read with it. If another tab has
 * changed the same item since the user saw it, or storage refuses, it rejects and changes nothing.
 */
export function updateDraft(change: DraftChange): Promise<void> {
  const release = currentRelease();
  if (!release) return Promise.resolve();
  const basis = { seen: release.draft };
  waiting.add(basis);
  return inTurn(async () => {
    waiting.delete(basis);
    try {
      await changeDraft(release.fingerprint, change, basis.seen);
    } catch (error) {
      if (error instanceof OvertakenError) await readAgain();
      throw error;
    }
    await readAgain().finally(() => {
      for (const later of waiting) later.seen = changedDraft(later.seen, change);
    });
  });
}

export function discardEdits(edits: readonly DraftEdit[]): Promise<void> {
  return updateDraft({ remove: edits.map(editId) });
}

/** Saves an item's JSON. If only its whitespace differs from the original, that is no edit. */
export function saveItem(
  { file, slot, before }: Pick<Item<unknown>, 'file' | 'slot' | 'before'>,
  json: string,
): Promise<void> {
  const edit = {
    kind: 'entry' as const,
    path: file,
    slot,
    before,
    text: oneLineJson(json, before ?? ''),
  };
  return before !== null && sameJsonTokens(before, json)
    ? discardEdits([edit])
    : updateDraft({ put: [edit] });
}

export function saveFile(path: string, text: string, original: string | null): Promise<void> {
  const edit = { kind: 'file' as const, path, before: original, text };
  return text === original ? discardEdits([edit]) : updateDraft({ put: [edit] });
}

export function followOtherTabs(): () => void {
  return watchWork('edits', (fingerprint) => {
    const open = currentRelease()?.fingerprint;
    if ((fingerprint ?? open) === open) inTurn(readAgain).catch(reportFailure);
  });
}

export function reportFailure(error: unknown): void {
  const isCancelled = error instanceof Error && error.name === 'AbortError';
  if (!isCancelled) toast(messageOf(error), 'danger');
}
