import clsx from 'clsx';
import { ArrowDown, ArrowUp } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Sort } from '@/lib/core/records/table-view';
import styles from './Grid.module.css';
import type { PlacedColumn } from './use-columns';

const RESIZE_STEP = 24;

interface GridHeaderProps {
  column: PlacedColumn;
  sort: Sort | null;
  onSort: ((sort: Sort | null) => void) | undefined;
  children: ReactNode;
}

export function GridHeader({ column, sort, onSort, children }: GridHeaderProps): ReactNode {
  const { name, left, width } = column;
  const direction =
    sort?.column !== name ? undefined : sort.descending ? 'descending' : 'ascending';
  const nextSort =
    direction === 'descending' ? null : { column: name, descending: direction === 'ascending' };
  return (
    <div
      role="columnheader"
      aria-colindex={column.position + 1}
      aria-sort={direction}
      className={styles.heading}
      style={{ left, width }}
    >
      <button
        type="button"
        className={clsx(styles.title, column.alignRight && styles.right)}
        title={name}
        data-repeats=""
        onClick={() => onSort?.(nextSort)}
        onKeyDown={(event) => {
          if (!event.shiftKey || !/^Arrow(Left|Right)$/.test(event.key)) return;
          column.resizeBy(event.key === 'ArrowLeft' ? -RESIZE_STEP : RESIZE_STEP);
        }}
      >
        <span className="truncate">{name}</span>
        {column.marks}
        {direction === 'ascending' && <ArrowUp className={styles.sorted} />}
        {direction === 'descending' && <ArrowDown className={styles.sorted} />}
      </button>
      <div className={styles.summary}>{children}</div>
      <div
        className={styles.resizer}
        data-testid="resizer"
        onMouseDown={column.startResize}
        onTouchStart={column.startResize}
      />
    </div>
  );
}
