import {
  columnResizingFeature,
  columnSizingFeature,
  columnVisibilityFeature,
  tableFeatures,
  useTable,
  type ColumnDef,
} from '@tanstack/react-table';
import { useVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useMemo, type ReactNode, type RefObject } from 'react';
import { useRemembered } from '@/components/ui/use-remembered';
import type { Cell } from '@/lib/core/sql/connection';

const MIN_WIDTH = 64;
const NO_ROWS: Cell[][] = [];
const features = tableFeatures({
  columnSizingFeature,
  columnResizingFeature,
  columnVisibilityFeature,
});

export interface GridColumn {
  name: string;
  width: number;
  alignRight: boolean;
  /** Shown beside the name. */
  marks?: ReactNode;
}

export interface PlacedColumn extends GridColumn {
  /** Its place in a row's cells. */
  source: number;
  /** Its place among the columns that are not hidden. */
  position: number;
  left: number;
  startResize: (event: unknown) => void;
  resizeBy: (pixels: number) => void;
}

export interface ColumnLayout {
  /** The `source` of each column that is not hidden. */
  sources: number[];
  inView: PlacedColumn[];
  totalWidth: number;
  reveal: (position: number) => void;
}

/** Sizes, resizes and hides columns, and says which are in view. The rows stay in DuckDB. */
export function useColumns(
  columns: readonly GridColumn[],
  hidden: readonly string[],
  scroller: RefObject<HTMLElement | null>,
  gutter: number,
  identity: string,
): ColumnLayout {
  // Ids are indexes, since a column may be called `__proto__`.
  const definitions = useMemo(
    () =>
      columns.map(({ width }, index): ColumnDef<typeof features, Cell[]> => ({
        id: String(index),
        size: width,
        minSize: MIN_WIDTH,
      })),
    [columns],
  );
  const columnVisibility = useMemo(
    () => Object.fromEntries(columns.map(({ name }, index) => [index, !hidden.includes(name)])),
    [columns, hidden],
  );
  const [columnSizing, setSizing] = useRemembered<Record<string, number>>(`widths ${identity}`, {});
  const table = useTable({
    features,
    columns: definitions,
    data: NO_ROWS,
    columnResizeMode: 'onChange',
    state: { columnVisibility, columnSizing },
    onColumnSizingChange: (next) =>
      setSizing(typeof next === 'function' ? next(columnSizing) : next),
  });
  const headers = table.getHeaderGroups()[0]?.headers ?? [];

  const virtualizer = useVirtualizer({
    horizontal: true,
    count: headers.length,
    getScrollElement: () => scroller.current,
    estimateSize: (position) => headers[position]?.getSize() ?? MIN_WIDTH,
    paddingStart: gutter,
    scrollPaddingStart: gutter,
    overscan: 3,
  });
  const widths = headers.map((header) => header.getSize()).join();
  useEffect(() => virtualizer.measure(), [virtualizer, widths, gutter]);

  const inView = virtualizer
    .getVirtualItems()
    .flatMap(({ index: position, start, size }): PlacedColumn[] => {
      const header = headers[position];
      const column = header && columns[Number(header.column.id)];
      if (!header || !column) return [];
      const { id } = header.column;
      const resizeBy = (pixels: number): void =>
        table.setColumnSizing((sizes) => ({ ...sizes, [id]: Math.max(MIN_WIDTH, size + pixels) }));
      return [
        {
          ...column,
          source: Number(id),
          position,
          left: start,
          width: size,
          startResize: header.getResizeHandler(),
          resizeBy,
        },
      ];
    });
  return {
    sources: headers.map(({ column }) => Number(column.id)),
    inView,
    totalWidth: virtualizer.getTotalSize(),
    reveal: (position) => virtualizer.scrollToIndex(position),
  };
}
