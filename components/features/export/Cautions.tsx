import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { Notice } from '@/components/ui/Feedback';
import type { ExportPlan } from '@/lib/core/delivery/plan';
import { counted } from '@/lib/core/words';
import { useChecks } from '@/lib/state/checks';

const CAUTIONS_SHOWN = 4;

/** What the allow-list lets through, and only the builder can judge. */
export function Cautions({ plan: { cautions } }: { plan: ExportPlan }): ReactNode {
  const leaks = useChecks().data?.findings.filter(({ code }) => code === 'task.leak').length ?? 0;
  if (cautions.length + leaks === 0) return null;
  return (
    <Notice tone="warn">
      <ul aria-label="Before you hand it over">
        {leaks > 0 && (
          <li>
            <ViewLink view={{ screen: 'checks', params: { code: 'task.leak' } }}>
              {counted(leaks, 'instruction')}
            </ViewLink>{' '}
            {leaks === 1 ? 'gives' : 'give'} a hidden value away.
          </li>
        )}
        {cautions.slice(0, CAUTIONS_SHOWN).map((caution) => (
          <li key={caution}>{caution}</li>
        ))}
        {cautions.length > CAUTIONS_SHOWN && <li>And {cautions.length - CAUTIONS_SHOWN} more.</li>}
      </ul>
    </Notice>
  );
}
