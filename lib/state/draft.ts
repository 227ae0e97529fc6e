import { explainStorageError } from '@/lib/browser/storage/database';
import {
  changeDraft,
  loadDraft,
  watchDrafts,
  type DraftChange,
} from '@/lib/browser/storage/drafts';
import { messageOf } from '@/lib/core/errors';
import { oneLineJson, sameJsonTokens } from '@/lib/core/format/layout-json';
import { editId, type DraftEdit } from '@/lib/core/release/draft';
import type { Item } from '@/lib/core/release/items';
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

/** Resolves once the change is stored and the release has been read with it. */
export function updateDraft(change: DraftChange): Promise<void> {
  const release = currentRelease();
  return inTurn(async () => {
    if (!release) return;
    try {
      await changeDraft(release.fingerprint, change);
    } catch (error) {
      throw new Error(`Not saved: ${explainStorageError(error)}.`, { cause: error });
    }
    await readAgain();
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
  return watchDrafts((fingerprint) => {
    if (fingerprint === currentRelease()?.fingerprint) inTurn(readAgain).catch(reportFailure);
  });
}

export function reportFailure(error: unknown): void {
  const isCancelled = error instanceof Error && error.name === 'AbortError';
  if (!isCancelled) toast(messageOf(error), 'danger');
}
