import { useState } from 'react';
import { counted } from '@/lib/core/words';
import { standingOf, useChecks } from '@/lib/state/checks';
import { useRelease } from '@/lib/state/release-context';

export interface Override {
  /** What the user must agree to before exporting. Absent for a release without open errors. */
  label: string | undefined;
  isGiven: boolean;
  give: (isGiven: boolean) => void;
}

/** An override holds for the very state of the checks that the user saw. */
export function useOverride(): Override {
  const { revision } = useRelease();
  const { data, error, loading } = useChecks();
  const [givenFor, setGivenFor] = useState<string>();
  const errors = data?.findings.filter((finding) => standingOf(finding) === 'errors').length ?? 0;

  let label: string | undefined;
  if (error !== undefined) label = 'Export although the checks could not run';
  else if (loading || !data) label = 'Export without waiting for the checks';
  else if (errors > 0) label = `Export with ${counted(errors, 'open error')}`;
  else if (!data.ok) label = 'Export although a check broke down';
  const state = `${revision} ${label ?? ''}`;
  return {
    label,
    isGiven: givenFor === state,
    give: (isGiven) => setGivenFor(isGiven ? state : undefined),
  };
}
