import { useEffect, useState } from 'react';
import { forgetRelease, listRecents, type Recent } from '@/lib/browser/storage/recents';
import { reportFailure } from './draft';

export type { Recent };

export function useRecents(): { recents: Recent[]; forget: (fingerprint: string) => void } {
  const [recents, setRecents] = useState<Recent[]>([]);
  useEffect(() => {
    // Without storage there are simply no recent releases.
    listRecents().then(setRecents, () => undefined);
  }, []);
  const forget = (fingerprint: string): void => {
    forgetRelease(fingerprint).then(listRecents).then(setRecents, reportFailure);
  };
  return { recents, forget };
}
