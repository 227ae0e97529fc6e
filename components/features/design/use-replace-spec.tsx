import { useState, type ReactNode } from 'react';
import { Confirm } from '@/components/ui/Overlay';
import { startSpec, type WorkingSpec } from '@/lib/state/working-spec';

/** Starts from another spec, but asks first where that would lose edits. */
export function useReplaceSpec(working: WorkingSpec | undefined): {
  replace: typeof startSpec;
  dialog: ReactNode;
} {
  const [pending, setPending] = useState<Parameters<typeof startSpec>>();
  const isEdited = working !== undefined && working.text !== working.base;
  return {
    replace: (...start) => (isEdited ? setPending(start) : startSpec(...start)),
    dialog: pending && (
      <Confirm
        title="Replace this spec?"
        action="Replace it"
        onConfirm={() => startSpec(...pending)}
        onClose={() => setPending(undefined)}
      >
        It has edits that are not saved. To keep them, cancel and save it first.
      </Confirm>
    ),
  };
}
