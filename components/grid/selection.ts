export interface CellAddress {
  row: number;
  column: number;
}

export interface Selection {
  anchor: CellAddress;
  focus: CellAddress;
}

export interface Bounds {
  rows: number;
  columns: number;
  pageRows: number;
}

export function rangeOf({ anchor, focus }: Selection): {
  top: number;
  bottom: number;
  left: number;
  right: number;
} {
  return {
    top: Math.min(anchor.row, focus.row),
    bottom: Math.max(anchor.row, focus.row),
    left: Math.min(anchor.column, focus.column),
    right: Math.max(anchor.column, focus.column),
  };
}

/** Where a key moves the focus, as in a spreadsheet. Nothing for a key that does not move it. */
export function moveFocus(
  { row, column }: CellAddress,
  key: string,
  toEdge: boolean,
  bounds: Bounds,
): CellAddress | undefined {
  const far = toEdge ? Infinity : 1;
  const moves: Record<string, [number, number]> = {
    ArrowDown: [far, 0],
    ArrowUp: [-far, 0],
    ArrowRight: [0, far],
    ArrowLeft: [0, -far],
    PageDown: [bounds.pageRows, 0],
    PageUp: [-bounds.pageRows, 0],
    Home: [toEdge ? -Infinity : 0, -Infinity],
    End: [toEdge ? Infinity : 0, Infinity],
  };
  const move = moves[key];
  const clamp = (value: number, count: number): number => Math.max(0, Math.min(count - 1, value));
  return (
    move && {
      row: clamp(row + move[0], bounds.rows),
      column: clamp(column + move[1], bounds.columns),
    }
  );
}
