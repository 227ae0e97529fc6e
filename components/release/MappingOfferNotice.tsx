import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { counted } from '@/lib/core/words';
import { reportFailure } from '@/lib/state/draft';
import { useMappingOffer } from '@/lib/state/mapping';

export function MappingOfferNotice(): ReactNode {
  const offer = useMappingOffer();
  if (!offer) return null;
  const saved = [
    offer.hasMapping && 'a mapping',
    offer.waivers > 0 && counted(offer.waivers, 'waiver'),
  ];
  const use = (
    <Button onClick={() => void offer.accept().catch(reportFailure)}>Use here too</Button>
  );
  return (
    <Notice tone="accent" actions={use}>
      This release has the same shape as <strong>{offer.releaseName}</strong>, for which you saved{' '}
      {saved.filter(Boolean).join(' and ')}.
    </Notice>
  );
}
