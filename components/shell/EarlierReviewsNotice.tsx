import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { NoticeBar } from '@/components/ui/Page';
import { counted } from '@/lib/core/words';
import { reportFailure } from '@/lib/state/draft';
import { useEarlierReviews } from '@/lib/state/earlier-reviews';
import { formatRoute } from '@/lib/state/route';

export function EarlierReviewsNotice(): ReactNode {
  const earlier = useEarlierReviews();
  if (!earlier) return null;
  const { from, episodes, carry, dismiss } = earlier;
  const actions = (
    <>
      <Button onClick={() => void carry().catch(reportFailure)}>
        Carry over {counted(episodes, 'review')}
      </Button>
      <Button variant="quiet" onClick={dismiss}>
        Dismiss
      </Button>
    </>
  );
  return (
    <NoticeBar>
      <Notice tone="accent" actions={actions}>
        <p>
          You reviewed {counted(episodes, 'episode')} in{' '}
          <a href={formatRoute(from.fingerprint, { screen: 'episodes' })}>
            another copy of {from.name}
          </a>
          .
        </p>
      </Notice>
    </NoticeBar>
  );
}
