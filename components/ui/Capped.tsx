import { useState, type ReactNode } from 'react';
import styles from './Capped.module.css';

const MORE_AT_A_TIME = 200;

interface CappedProps<T> {
  items: readonly T[];
  limit: number;
  children: (shown: readonly T[]) => ReactNode;
}

/** Shows the first items of a list that is usually short, and more on request. */
export function Capped<T>({ items, limit, children }: CappedProps<T>): ReactNode {
  const [count, setCount] = useState(limit);
  const hidden = items.length - count;
  return (
    <>
      {children(hidden > 0 ? items.slice(0, count) : items)}
      {hidden > 0 && (
        <button
          type="button"
          className={styles.more}
          onClick={() => setCount(count + MORE_AT_A_TIME)}
        >
          Show {Math.min(hidden, MORE_AT_A_TIME)} more
          {hidden > MORE_AT_A_TIME && ` of ${hidden.toLocaleString('en-US')}`}
        </button>
      )}
    </>
  );
}
