import { totalBytes, type GivenFiles } from '@/lib/browser/given-files';
import { droppedFiles, pickedFiles } from '@/lib/browser/pick-files';
import { takeClient, warmUp, type ReleaseClient } from '@/lib/browser/release-client';
import { fetchServedFiles } from '@/lib/browser/served-files';
import { changeDraft, loadDraft } from '@/lib/browser/storage/drafts';
import { explainStorageError } from '@/lib/browser/storage/errors';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';
import { rememberRelease, storedFiles } from '@/lib/browser/storage/recents';
import { InputError, messageOf } from '@/lib/core/errors';
import type { Spec } from '@/lib/core/format/spec';
import { MAPPING_PATH } from '@/lib/core/mapping/schema';
import type { Draft } from '@/lib/core/release/draft';
import type { Progress } from '@/lib/core/release/release';
import { whileBusy } from './activity';
import { toast } from './notices';
import { HOME, SERVED, STANDS_ALONE } from './route';
import { navigate, useRoute } from './router';
import { currentRelease, nextRevision, setSession, useSession, type OpenRelease } from './session';

interface Fetched {
  given: GivenFiles;
  /** The mapping that was given with `--map`. */
  mapping?: string | null;
  isStored?: boolean;
  isGenerated?: boolean;
}
type Fetch = (client: ReleaseClient, progress: Progress, signal: AbortSignal) => Promise<Fetched>;

let active: { client: ReleaseClient; controller: AbortController } | undefined;

export function openPicked(files: readonly File[]): void {
  if (files.length > 0) begin(null, () => Promise.resolve({ given: pickedFiles(files) }));
}

export function openDropped(transfer: DataTransfer): void {
  const reading = droppedFiles(transfer);
  begin(null, async () => ({ given: await reading }));
}

export function openSample(spec: Spec): void {
  begin(null, async (client) => ({ given: await client.generate(spec), isGenerated: true }));
}

/** The worker that generated the files goes on to read them. */
export function openGenerated(client: ReleaseClient, given: GivenFiles): void {
  begin(null, () => Promise.resolve({ given, isGenerated: true }), client);
}

/** Opens whatever release the address bar names, unless that one is already at hand. */
export function followAddress(address: string | null): void {
  const { session } = useSession.getState();
  if (address === null) {
    if (session.status === 'closed') warmUp();
    else if (session.status === 'open' || session.address !== null) closeRelease();
    return;
  }
  const atHand =
    session.status === 'open' ? session.release : session.status === 'closed' ? undefined : session;
  if (atHand?.address === address) return;
  begin(
    address,
    address === SERVED
      ? (_client, progress, signal) => fetchServedFiles(progress, signal)
      : () => fetchStored(address),
  );
}

export function reopen(address: string): void {
  setSession({ status: 'closed' });
  followAddress(address);
}

export function cancelOpening(): void {
  toast('Opening was cancelled. Your drafts are kept.');
  closeRelease();
  navigate(HOME, { release: null, replace: true });
}

function closeRelease(): void {
  stopActive();
  setSession({ status: 'closed' });
  warmUp();
}

function stopActive(): void {
  active?.controller.abort();
  active?.client.close();
  active = undefined;
}

async function fetchStored(fingerprint: string): Promise<Fetched> {
  const given = await storedFiles(fingerprint).catch((error: unknown) => {
    throw new InputError(`This link cannot be opened: ${explainStorageError(error)}.`);
  });
  if (given) return { given, isStored: true };
  throw new InputError(
    'This link is to a release that this browser has no copy of. Open the same files, and the link and any draft will work.',
  );
}

function begin(address: string | null, fetchFiles: Fetch, client = takeClient()): void {
  stopActive();
  const controller = new AbortController();
  const { signal } = controller;
  active = { client, controller };

  const fail = (error: unknown): void => {
    if (signal.aborted) return;
    const { session } = useSession.getState();
    stopActive();
    setSession({
      status: 'failed',
      address: session.status === 'open' ? session.release.address : address,
      message: messageOf(error),
    });
    // The address still names the release that was open before, whose link must work again.
    if (address === null && session.status !== 'open') navigate(HOME, { release: null });
    warmUp();
  };
  const progress: Progress = (label, fraction) => {
    if (!signal.aborted) setSession({ status: 'opening', address, progress: { label, fraction } });
  };
  client.onCrash = fail;
  client.onProgress = (label, fraction) => {
    if (useSession.getState().session.status === 'opening') progress(label, fraction);
  };
  progress('Reading the files');

  const open = async (): Promise<void> => {
    const fetched = await fetchFiles(client, progress, signal);
    const fingerprint = await client.open(fetched.given);
    const draft = await startingDraft(fingerprint, fetched.mapping);
    const reading = await client.read(draft);
    signal.throwIfAborted();
    const release = {
      ...reading,
      address: address ?? fingerprint,
      fingerprint,
      client,
      draft,
      revision: nextRevision(),
    };
    // Copying a large release to storage would take a core from its first screens.
    const counted = reading.isEarly ? countTasks(release) : undefined;
    const remembered = counted
      ? counted.finally(() => remember(release, fetched))
      : remember(release, fetched);
    setSession({ status: 'open', release });
    if (address === null) arriveAt(fingerprint, fetched);
    await remembered;
  };
  whileBusy(open()).catch(fail);
}

/** Someone who brings files to a link, or to a spec to hold them against, stays there. */
function arriveAt(fingerprint: string, { isGenerated }: Fetched): void {
  const route = useRoute.getState();
  const stays = !isGenerated && (route.release === fingerprint || route.screen === STANDS_ALONE);
  navigate(stays ? route : { screen: 'overview' }, { release: fingerprint });
}

/** Puts the true count in place of the manifest's, once the tasks have been read. */
async function countTasks({ client, revision }: OpenRelease): Promise<void> {
  const taskCount = await client.ask('taskCount', {}, { priority: 'background' });
  const release = currentRelease();
  if (release?.revision !== revision || release.summary.taskCount === taskCount) return;
  const summary = { ...release.summary, taskCount };
  setSession({ status: 'open', release: { ...release, summary } });
}

async function startingDraft(fingerprint: string, mapping: Fetched['mapping']): Promise<Draft> {
  const edits =
    typeof mapping === 'string'
      ? [{ kind: 'file' as const, path: MAPPING_PATH, text: mapping }]
      : [];
  try {
    // Applied once, so that a reload keeps the corrections made since. A changed file counts anew.
    const givenKey = `given-mapping.${fingerprint}`;
    if (typeof mapping === 'string' && readLocal(givenKey) !== mapping) {
      await changeDraft(fingerprint, { put: edits });
      writeLocal(givenKey, mapping);
    }
    return await loadDraft(fingerprint);
  } catch (error) {
    toast(`Drafts cannot be kept: ${explainStorageError(error)}.`, 'danger');
    return edits;
  }
}

async function remember(
  { fingerprint, shape, summary }: OpenRelease,
  { given, isStored }: Fetched,
): Promise<void> {
  const recent = {
    fingerprint,
    shape,
    name: summary.name,
    releaseId: summary.id,
    tables: summary.tables.length,
    tasks: summary.taskCount,
    bytes: totalBytes(given),
    openedAt: Date.now(),
  };
  try {
    await rememberRelease(recent, isStored ? undefined : given);
  } catch (error) {
    toast(
      `After a reload you will have to open these files again: ${explainStorageError(error)}.`,
      'danger',
    );
  }
}
