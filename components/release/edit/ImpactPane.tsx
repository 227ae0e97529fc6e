import type { ReactNode } from 'react';
import type { ImpactSubject } from '@/lib/core/impact/trial';
import { ImpactPanel } from '../impact/ImpactPanel';
import styles from './Edit.module.css';

/** The impact panel as one side of a split. */
export function ImpactPane({ change }: { change: ImpactSubject | null }): ReactNode {
  return (
    // Focusable, so that it can be scrolled by keyboard.
    <div className={styles.pane} tabIndex={0}>
      <ImpactPanel change={change} />
    </div>
  );
}
