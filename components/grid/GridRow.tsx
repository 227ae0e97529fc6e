import clsx from 'clsx';
import { memo, type ReactNode } from 'react';
import type { Cell } from '@/lib/core/sql/connection';
import styles from './Grid.module.css';
import { ROW_HEIGHT } from './scroll';
import type { CellAddress } from './selection';
import type { PlacedColumn } from './use-columns';

export type RenderCell = (row: Cell[], column: number) => ReactNode;

interface GridRowProps {
  index: number;
  /** Undefined until they have arrived. */
  cells: Cell[] | undefined;
  columns: readonly PlacedColumn[];
  renderCell: RenderCell;
  /** The first and last of its selected columns. */
  selectedFrom: number | undefined;
  selectedTo: number | undefined;
  focus: number | undefined;
  focusId: string;
}

/** The grid is drawn again at each scroll and each page, when few of its rows have changed. */
export const GridRow = memo(function GridRow({
  index,
  cells,
  columns,
  renderCell,
  selectedFrom = Infinity,
  selectedTo = -Infinity,
  focus,
  focusId,
}: GridRowProps): ReactNode {
  return (
    <div
      role="row"
      aria-rowindex={index + 2}
      className={styles.row}
      style={{ height: ROW_HEIGHT, paddingLeft: columns[0]?.left }}
    >
      {columns.map(({ source, position, width, alignRight }) => (
        <div
          key={source}
          id={position === focus ? focusId : undefined}
          role="gridcell"
          aria-colindex={position + 1}
          aria-selected={position >= selectedFrom && position <= selectedTo}
          className={clsx(
            styles.cell,
            alignRight && styles.right,
            position === focus && styles.focus,
          )}
          style={{ width }}
        >
          {cells ? renderCell(cells, source) : <span className={styles.skeleton} />}
        </div>
      ))}
    </div>
  );
}, looksTheSame);

function looksTheSame(before: GridRowProps, now: GridRowProps): boolean {
  const isSameColumn = (
    { source, position, left, width, alignRight }: PlacedColumn,
    at: number,
  ): boolean => {
    const other = before.columns[at];
    return (
      other?.source === source &&
      other.position === position &&
      other.left === left &&
      other.width === width &&
      other.alignRight === alignRight
    );
  };
  const names = Object.keys(now) as (keyof GridRowProps)[];
  return (
    names.every((name) => name === 'columns' || before[name] === now[name]) &&
    before.columns.length === now.columns.length &&
    now.columns.every(isSameColumn)
  );
}

/** The cell in which an event happened, read back from what the row has drawn. */
export function cellAt(target: EventTarget): CellAddress | undefined {
  const cell = target instanceof Element ? target.closest('[role=gridcell]') : null;
  if (!cell) return undefined;
  return {
    row: Number(cell.parentElement?.getAttribute('aria-rowindex')) - 2,
    column: Number(cell.getAttribute('aria-colindex')) - 1,
  };
}
