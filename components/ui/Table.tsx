import clsx from 'clsx';
import type { ReactNode } from 'react';
import styles from './Table.module.css';

interface TableProps {
  /** A heading that ends in `#` marks a column of numbers. */
  headings?: readonly string[];
  label: string;
  /** Cells wrap and align to the top, for long or nested values. */
  loose?: boolean;
  children: ReactNode;
}

/** For a few rows. Many rows belong in a grid or a virtual list. */
export function Table({ headings, label, loose, children }: TableProps): ReactNode {
  return (
    <div className={styles.scroller}>
      <table className={clsx(styles.table, loose && styles.loose)} aria-label={label}>
        {headings && (
          <thead>
            <tr>
              {headings.map((heading, index) => (
                <th key={index} scope="col" className={clsx(heading.endsWith('#') && styles.right)}>
                  {heading.replace(/#$/, '')}
                </th>
              ))}
            </tr>
          </thead>
        )}
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export function NumberCell({ children }: { children?: ReactNode }): ReactNode {
  return <td className={clsx(styles.right, 'number')}>{children}</td>;
}

export function RowLabel({ children }: { children: ReactNode }): ReactNode {
  return (
    <th scope="row" className={styles.rowLabel}>
      {children}
    </th>
  );
}
