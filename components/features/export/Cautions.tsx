import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/Feedback';
import type { ExportPlan } from '@/lib/core/delivery/plan';

const CAUTIONS_SHOWN = 4;

/** Where the export may not be what the builder expects. */
export function Cautions({ plan: { cautions } }: { plan: ExportPlan }): ReactNode {
  if (cautions.length === 0) return null;
  return (
    <Notice tone="warn">
      <ul aria-label="Before you hand it over">
        {cautions.slice(0, CAUTIONS_SHOWN).map((caution) => (
          <li key={caution}>{caution}</li>
        ))}
        {cautions.length > CAUTIONS_SHOWN && <li>And {cautions.length - CAUTIONS_SHOWN} more.</li>}
      </ul>
    </Notice>
  );
}
