import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { NoticeBar } from '@/components/ui/Page';
import { counted } from '@/lib/core/words';
import { reportFailure } from '@/lib/state/draft';
import { useEarlierDraft } from '@/lib/state/earlier-draft';
import { formatRoute } from '@/lib/state/route';

export function EarlierDraftNotice(): ReactNode {
  const earlier = useEarlierDraft();
  if (!earlier) return null;
  const { fitting, clashing } = earlier;
  const actions = (
    <>
      {fitting.length > 0 && (
        <Button onClick={() => void earlier.carry().catch(reportFailure)}>
          Carry over {counted(fitting.length, 'change')}
        </Button>
      )}
      <Button variant="quiet" onClick={earlier.dismiss}>
        Dismiss
      </Button>
    </>
  );
  return (
    <NoticeBar>
      <Notice tone="accent" actions={actions}>
        <p>
          These files have changed since you made a draft on them. It is kept with{' '}
          <a href={formatRoute(earlier.fingerprint, { screen: 'export' })}>the earlier copy</a>.
          {clashing > 0 &&
            ` ${counted(clashing, 'change')} cannot be carried over, because the same thing changed here too, or its id is taken.`}
        </p>
      </Notice>
    </NoticeBar>
  );
}
