import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { NoticeBar } from '@/components/ui/Page';
import { useRelease } from '@/lib/state/release-context';

/** Where `waybill open` had to take another port, earlier work would seem to be gone. */
export function MovedPortNotice(): ReactNode {
  const { usualUrl } = useRelease();
  const [isDismissed, setDismissed] = useState(false);
  if (usualUrl === undefined || isDismissed) return null;
  const dismiss = (
    <Button variant="quiet" onClick={() => setDismissed(true)}>
      Dismiss
    </Button>
  );
  return (
    <NoticeBar>
      <Notice tone="accent" actions={dismiss}>
        <p>
          Waybill’s usual port was taken. Drafts and reviews that you made at{' '}
          <a href={usualUrl}>{new URL(usualUrl).host}</a> are kept, and show only at that address.
        </p>
      </Notice>
    </NoticeBar>
  );
}
