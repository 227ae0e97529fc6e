import { useEffect, useState } from 'react';
import { loadDraft } from '@/lib/browser/storage/drafts';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';
import { listRecents } from '@/lib/browser/storage/recents';
import type { Draft } from '@/lib/core/draft/draft';
import type { CarriedDraft } from '@/lib/core/edit/carry-over';
import { editDraft } from './draft';
import { useRelease } from './release-context';
import { ask, useAnswer } from './use-answer';

export interface EarlierDraft extends CarriedDraft {
  /** The copy that it was made on. */
  fingerprint: string;
  carry: () => Promise<void>;
  dismiss: () => void;
}

/** A draft made on an earlier copy of this release, before its files changed on disk. */
export function useEarlierDraft(): EarlierDraft | undefined {
  const { fingerprint, shape, summary } = useRelease();
  const answeredKey = `earlier-draft.${fingerprint}`;
  const [earlier, setEarlier] = useState<{ fingerprint: string; draft: Draft }>();

  useEffect(() => {
    const find = async (): Promise<void> => {
      const found = (await listRecents()).find(
        (recent) =>
          recent.fingerprint !== fingerprint &&
          recent.shape === shape &&
          recent.name === summary.name &&
          recent.edits > 0,
      );
      if (!found || readLocal(answeredKey) === found.fingerprint) return;
      setEarlier({ fingerprint: found.fingerprint, draft: await loadDraft(found.fingerprint) });
    };
    // Without storage there is no earlier draft.
    find().catch(() => undefined);
  }, [fingerprint, shape, summary.name, answeredKey]);

  const carried = useAnswer('carryOver', earlier ? { draft: earlier.draft } : null).data;
  if (!earlier || !carried) return undefined;
  if (carried.fitting.length + carried.clashing === 0) return undefined;

  const dismiss = (): void => {
    writeLocal(answeredKey, earlier.fingerprint);
    setEarlier(undefined);
  };
  const carry = (): Promise<void> =>
    editDraft(
      async (release) => ({
        put: (await ask(release, 'carryOver', { draft: earlier.draft })).fitting,
      }),
      { label: 'Carry over the earlier draft' },
    ).then(dismiss);
  return { ...carried, fingerprint: earlier.fingerprint, carry, dismiss };
}
