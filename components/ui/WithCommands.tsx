import type { ReactNode } from 'react';
import styles from './WithCommands.module.css';

const QUOTED_COMMAND = /`((?:waybill|ssh-keygen) [^`]+)`/;

/** Messages are also printed in the terminal, so they put a command between backticks. */
export function WithCommands({ children }: { children: ReactNode }): ReactNode {
  if (typeof children !== 'string') return children;
  return children.split(QUOTED_COMMAND).map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className={styles.command}>
        {part}
      </code>
    ),
  );
}
