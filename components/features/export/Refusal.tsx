import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { Notice } from '@/components/ui/Feedback';
import type { Audience } from '@/lib/core/delivery/export';
import type { ExportPlan } from '@/lib/core/delivery/plan';

/** Why nothing can be written, and the way to where that is fixed. */
export function Refusal({ plan, audience }: { plan: ExportPlan; audience: Audience }): ReactNode {
  const { refusal, refusalCode: code, isHidingUnsaid } = plan;
  if (refusal === undefined) return null;
  if (isHidingUnsaid) return <Notice tone="warn">First say what is hidden, above.</Notice>;
  return (
    <Notice tone="danger">
      {refusal}{' '}
      {code ? (
        <ViewLink view={{ screen: 'checks', params: { code } }}>See the finding</ViewLink>
      ) : (
        audience === 'agent' && (
          <ViewLink view={{ screen: 'manifest' }}>See what is hidden</ViewLink>
        )
      )}
    </Notice>
  );
}
