import { useMemo } from 'react';
import type { Assistant } from '@/components/editor/assistant';
import type { AssistedKind } from '@/lib/core/authoring/assist';
import { useRelease } from '@/lib/state/release-context';
import { ask } from '@/lib/state/use-answer';

/** Completion and hovers from the open release, for an editor of one task, tool or policy. */
export function useAssist(kind: AssistedKind): Assistant {
  const { client } = useRelease();
  return useMemo(
    () => ({
      suggest: (text, offset, signal) =>
        ask({ client }, 'suggestNames', { kind, text, offset }, { signal }),
      explain: (text, offset, signal) =>
        ask({ client }, 'explainName', { kind, text, offset }, { signal }),
    }),
    [client, kind],
  );
}
