import type { ReactNode } from 'react';
import { counted } from '@/lib/core/words';
import { useEarlierReviews } from '@/lib/state/earlier-reviews';
import { formatRoute } from '@/lib/state/route';
import { CarryOverNotice } from './CarryOverNotice';

export function EarlierReviewsNotice(): ReactNode {
  const earlier = useEarlierReviews();
  if (!earlier) return null;
  const { from, episodes } = earlier;
  return (
    <CarryOverNotice offer={earlier} count={episodes} noun="review">
      You reviewed {counted(episodes, 'episode')} in{' '}
      <a href={formatRoute(from.fingerprint, { screen: 'episodes' })}>
        another copy of {from.name}
      </a>
      .
    </CarryOverNotice>
  );
}
