import { useEffect, useState } from 'react';
import { previewInWorker } from '@/lib/browser/preview-client';
import { messageOf } from '@/lib/core/errors';
import type { Spec } from '@/lib/core/format/spec';
import type { SpecPreview } from '@/lib/core/generate/preview';
import { whileBusy } from './activity';
import type { Answer } from './use-answer';

export { previewInWorker };

interface Heard {
  spec: Spec;
  example: number;
  data?: SpecPreview;
  error?: string;
}

/** The last preview stays until the next one has come. With no spec, there is none. */
export function useSpecPreview(spec: Spec | undefined, example: number): Answer<SpecPreview> {
  const [heard, setHeard] = useState<Heard>();
  useEffect(() => {
    if (!spec) return;
    let isWanted = true;
    const hear = (news: Pick<Heard, 'data' | 'error'>): void => {
      if (isWanted) setHeard({ spec, example, ...news });
    };
    whileBusy(previewInWorker(spec, example)).then(
      (data) => hear({ data }),
      (error: unknown) => hear({ error: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [spec, example]);
  return {
    data: spec && heard?.data,
    error: spec && heard?.error,
    loading: spec !== undefined && (heard?.spec !== spec || heard.example !== example),
    progress: undefined,
  };
}
