import { createContext, useContext, type ReactNode } from 'react';
import type { Step } from '@/lib/core/episodes/timeline';
import type { EpisodeEvent } from '@/lib/core/format/episode';
import styles from './StepLink.module.css';

/** The episode on screen, for whatever points at one of its steps. */
export const StepsContext = createContext<{
  steps: readonly Step[];
  seek: (index: number) => void;
}>({ steps: [], seek: () => undefined });

export function stepLabel({ type, step }: Pick<EpisodeEvent, 'type' | 'step'>): string {
  if (type === 'call') return `step ${step ?? ''}`;
  if (type === 'scheduled') return `before step ${step ?? ''}`;
  return step ? `after step ${step}` : 'before step 1';
}

export function StepLink({ index, children }: { index: number; children?: ReactNode }): ReactNode {
  const { steps, seek } = useContext(StepsContext);
  const event = steps[index]?.event;
  if (!event) return <span className="faint number">no step</span>;
  return (
    <button type="button" className={styles.link} onClick={() => seek(index)}>
      {children ?? stepLabel(event)}
    </button>
  );
}
