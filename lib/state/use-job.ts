import { useEffect, useRef, useState } from 'react';
import { messageOf } from '@/lib/core/errors';
import type { Progress } from '@/lib/core/release/release';
import type { WorkProgress } from './session';

export interface Job {
  /** Null while nothing runs. */
  progress: WorkProgress | null;
  error: string | null;
  run: (
    label: string,
    work: (controls: { signal: AbortSignal; progress: Progress }) => Promise<void>,
  ) => void;
  cancel: () => void;
}

/** Work that the user starts, watches and may cancel. Leaving the screen cancels it too. */
export function useJob(): Job {
  const [progress, setProgress] = useState<WorkProgress | null>(null);
  const [error, setError] = useState<string | null>(null);
  const running = useRef<AbortController>(undefined);
  useEffect(() => () => running.current?.abort(), []);

  const cancel = (): void => {
    running.current?.abort();
    setProgress(null);
  };
  const run: Job['run'] = (label, work) => {
    running.current?.abort();
    const controller = new AbortController();
    const { signal } = controller;
    running.current = controller;
    setError(null);
    setProgress({ label });
    const report: Progress = (step, fraction) => {
      if (!signal.aborted) setProgress({ label: step, fraction });
    };
    work({ signal, progress: report })
      .catch((failure: unknown) => {
        if (!signal.aborted) setError(messageOf(failure));
      })
      .finally(() => {
        if (running.current === controller) cancel();
      });
  };
  return { progress, error, run, cancel };
}
