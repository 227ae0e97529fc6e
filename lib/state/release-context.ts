import { createContext, useContext } from 'react';
import type { ReleaseSummary } from '@/lib/core/records/summary';
import type { OpenRelease } from './session';

/** Screens get the release from here, not from the store, so that none renders after it has closed. */
export const ReleaseContext = createContext<OpenRelease | null>(null);

export function useRelease(): OpenRelease {
  const release = useContext(ReleaseContext);
  if (!release) throw new Error('This screen needs an open release.');
  return release;
}

export function useSummary(): ReleaseSummary {
  return useRelease().summary;
}
