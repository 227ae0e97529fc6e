import type { ReactNode } from 'react';
import { UnsavedNotice } from '@/components/release/edit/UnsavedNotice';
import { ViewLink } from '@/components/release/links';
import { Section } from '@/components/ui/Page';
import { counted } from '@/lib/core/words';
import { useChanges } from '@/lib/state/changes';
import { useRelease } from '@/lib/state/release-context';

export function DraftSummary(): ReactNode {
  const { draft } = useRelease();
  const changes = useChanges()?.length ?? draft.length;
  return (
    <Section title="Draft">
      <UnsavedNotice />
      {draft.length === 0 ? (
        <p className="faint">
          No changes. Tasks, policies and tools are edited on their own pages.
        </p>
      ) : (
        <p className="soft">
          The export includes your{' '}
          <ViewLink view={{ screen: 'changes' }}>{counted(changes, 'change')}</ViewLink>, and so
          gets a new id.
        </p>
      )}
    </Section>
  );
}
