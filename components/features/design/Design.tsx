import { useContext, useEffect, type ReactNode } from 'react';
import { Confirm } from '@/components/ui/Overlay';
import { ReleaseContext } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { settleOffer, startSpec, useOfferedSpec, useWorkingSpec } from '@/lib/state/working-spec';
import { Designer } from './Designer';

/** The one screen that also works with no release open. */
export function Design(): ReactNode {
  const working = useWorkingSpec();
  const hasRelease = useContext(ReleaseContext) !== null;
  const isOffered = useOfferedSpec() !== undefined;
  return (
    <>
      {!working && hasRelease && <AdoptOwnSpec />}
      <Designer working={working} />
      {isOffered && (
        <Confirm
          title="Replace this spec?"
          action="Replace it"
          onConfirm={() => settleOffer(true)}
          onClose={() => settleOffer(false)}
        >
          It has edits that are not saved. To keep them, cancel and save it first.
        </Confirm>
      )}
    </>
  );
}

/** Someone with no spec yet starts from the one that the release carries. */
function AdoptOwnSpec(): null {
  const text = useAnswer('ownSpec', {}).data;
  useEffect(() => {
    if (typeof text === 'string') startSpec(text);
  }, [text]);
  return null;
}
