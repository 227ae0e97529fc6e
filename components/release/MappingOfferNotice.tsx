import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { reportFailure } from '@/lib/state/draft';
import { useMappingOffer } from '@/lib/state/mapping';

export function MappingOfferNotice(): ReactNode {
  const offer = useMappingOffer();
  if (!offer) return null;
  const use = (
    <Button onClick={() => void offer.accept().catch(reportFailure)}>Use that mapping</Button>
  );
  return (
    <Notice tone="accent" actions={use}>
      This release has the same shape as <strong>{offer.releaseName}</strong>, for which you saved a
      mapping.
    </Notice>
  );
}
