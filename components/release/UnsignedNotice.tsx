import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/Feedback';
import { useRelease } from '@/lib/state/release-context';
import { useSigningKey } from '@/lib/state/signing-key';
import { useAnswer } from '@/lib/state/use-answer';

/** A signature is over the manifest as it was opened, so no edit can keep it. */
export function UnsignedNotice({ forAgents = false }: { forAgents?: boolean }): ReactNode {
  const isChanged = useRelease().draft.length > 0 || forAgents;
  const hasKey = useSigningKey(({ key }) => Boolean(key));
  const { data } = useAnswer('signature', isChanged ? { signers: [] } : null);
  if (!data || data.state === 'unsigned') return null;
  return (
    <Notice tone={hasKey ? 'neutral' : 'warn'}>
      This release is signed, but the signature does not cover{' '}
      {forAgents ? 'a copy for agents' : 'your changes'}.{' '}
      {hasKey
        ? 'The export will be signed with your key instead.'
        : 'The export will be unsigned, unless you sign it with your own key.'}
    </Notice>
  );
}
