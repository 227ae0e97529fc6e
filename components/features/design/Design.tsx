import { useContext, useEffect, type ReactNode } from 'react';
import { ReleaseContext } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { followWorkingSpec, startSpec, useWorkingSpec } from '@/lib/state/working-spec';
import { Designer } from './Designer';

/** The one screen that also works with no release open. */
export function Design(): ReactNode {
  const working = useWorkingSpec();
  const hasRelease = useContext(ReleaseContext) !== null;
  useEffect(followWorkingSpec, []);
  return (
    <>
      {!working && hasRelease && <AdoptOwnSpec />}
      <Designer working={working} />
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
