import { useEffect, useState } from 'react';
import type { GivenFiles } from '@/lib/browser/given-files';
import { pickedFiles } from '@/lib/browser/pick-files';
import type { AskOptions, ReleaseClient } from '@/lib/browser/release-client';
import { explainStorageError } from '@/lib/browser/storage/errors';
import { rememberRelease, storedFiles } from '@/lib/browser/storage/recents';
import type { Counterpart, OpenedOther } from '@/lib/browser/worker/compare';
import { InputError, messageOf } from '@/lib/core/errors';
import { toast } from './notices';
import { fingerprintFor } from './recognising';
import { useRelease } from './release-context';
import type { View } from './route';
import { navigate } from './router';
import type { OpenRelease } from './session';
import { ask } from './use-answer';

export type { Counterpart };

/** In the address, in place of another release's fingerprint. */
export const ORIGINAL = 'original';

/** The fingerprint of the release that each worker holds beside its own. */
const held = new WeakMap<ReleaseClient, string>();

export function compareView(other: string, isSwapped = false): View {
  return { screen: 'compare', params: { with: other, swap: isSwapped ? '1' : undefined } };
}

async function hold(
  client: ReleaseClient,
  given: GivenFiles,
  options?: AskOptions,
): Promise<OpenedOther & { fingerprint: string }> {
  held.delete(client);
  const opened = await ask({ client }, 'openOther', { given }, options);
  const fingerprint = await fingerprintFor(client, opened.identity);
  held.set(client, fingerprint);
  return { ...opened, fingerprint };
}

/** Keeps a copy among the recent releases, so that the comparison's address survives a reload. */
export async function compareWithFiles(
  { client }: OpenRelease,
  files: readonly File[],
  options: AskOptions,
): Promise<void> {
  const given = pickedFiles(files);
  const other = await hold(client, given, options);
  options.signal?.throwIfAborted();
  await rememberRelease(other, given).catch((error: unknown) =>
    toast(
      `After a reload you will have to choose these files again: ${explainStorageError(error)}.`,
      'danger',
    ),
  );
  options.signal?.throwIfAborted();
  navigate(compareView(other.fingerprint, other.isLater));
}

/** Has the worker hold the release that the address names. */
export function useOtherRelease(other: string): { isReady: boolean; error: string | undefined } {
  const { client } = useRelease();
  const [outcome, setOutcome] = useState<{ other: string; error?: string }>();
  const isReady = other === ORIGINAL || held.get(client) === other;
  useEffect(() => {
    if (other === ORIGINAL || held.get(client) === other) return;
    const open = async (): Promise<void> => {
      const given = await storedFiles(other);
      if (!given)
        throw new InputError(
          'This browser has no copy of the other release. Choose its files again.',
        );
      await hold(client, given);
    };
    open().then(
      () => setOutcome({ other }),
      (error: unknown) => setOutcome({ other, error: messageOf(error) }),
    );
  }, [client, other]);
  return { isReady, error: !isReady && outcome?.other === other ? outcome.error : undefined };
}
