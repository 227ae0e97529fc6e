import type { ReactNode } from 'react';
import { Button, LinkButton } from '@/components/ui/Button';
import { unreadPath } from '@/lib/core/mapping/unread-path';
import { reportFailure, updateDraft } from '@/lib/state/draft';
import { useRelease } from '@/lib/state/release-context';
import { useHref } from '@/lib/state/router';
import { ask } from '@/lib/state/use-answer';

/** Listing a half-read file as `other` also drops what is read of it, so that is left to the mapping. */
export function SettleUnread({ file }: { file: string }): ReactNode {
  const release = useRelease();
  const href = useHref();
  if (unreadPath(release.summary.mapping, file) === undefined) {
    return (
      <LinkButton href={href({ screen: 'mapping', path: ['files'] })}>Open the mapping</LinkButton>
    );
  }
  const settle = async (): Promise<void> => {
    await updateDraft(await ask(release, 'listAsOther', { file }), `List ${file} as other`);
  };
  return (
    <Button
      title="Lists it as “other” in the mapping. An export still carries it"
      onClick={() => void settle().catch(reportFailure)}
    >
      It is no part of the data
    </Button>
  );
}
