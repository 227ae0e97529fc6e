import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { NoticeBar } from '@/components/ui/Page';
import { counted } from '@/lib/core/words';
import { reportFailure } from '@/lib/state/draft';

interface CarryOverNoticeProps {
  offer: { carry: () => Promise<void>; dismiss: () => void };
  count: number;
  noun: string;
  children: ReactNode;
}

/** Offers work that was done on another copy of the release. */
export function CarryOverNotice({ offer, count, noun, children }: CarryOverNoticeProps): ReactNode {
  const actions = (
    <>
      {count > 0 && (
        <Button onClick={() => void offer.carry().catch(reportFailure)}>
          Carry over {counted(count, noun)}
        </Button>
      )}
      <Button variant="quiet" onClick={offer.dismiss}>
        Dismiss
      </Button>
    </>
  );
  return (
    <NoticeBar>
      <Notice tone="accent" actions={actions}>
        <p>{children}</p>
      </Notice>
    </NoticeBar>
  );
}
