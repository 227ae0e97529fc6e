import type { ReactNode } from 'react';
import styles from './ShareBar.module.css';

/** A share from 0 to 1. It is decoration: the number must stand beside it. */
export function ShareBar({ share }: { share: number }): ReactNode {
  return (
    <span className={styles.bar}>
      <span style={{ width: `${share * 100}%` }} />
    </span>
  );
}
