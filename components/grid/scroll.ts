export const ROW_HEIGHT = 30;
/** Well under the height at which Firefox stops laying an element out. */
const MAX_CANVAS = 8_000_000;

export interface Geometry {
  rowCount: number;
  /** The height that shows rows, below the header. */
  viewport: number;
}

export interface RowWindow {
  first: number;
  /** One past the last. */
  end: number;
  /** How far the first row is scrolled out of view. */
  hiddenPixels: number;
}

export function canvasHeight(rowCount: number): number {
  return Math.min(MAX_CANVAS, rowCount * ROW_HEIGHT);
}

/** Pixels of rows for each pixel scrolled: 1, until the rows outgrow the canvas. */
function scale({ rowCount, viewport }: Geometry): number {
  const scrollable = canvasHeight(rowCount) - viewport;
  return scrollable > 0 ? (rowCount * ROW_HEIGHT - viewport) / scrollable : 1;
}

export function rowWindow(geometry: Geometry, scrollTop: number): RowWindow {
  const { rowCount, viewport } = geometry;
  const furthest = Math.max(0, rowCount * ROW_HEIGHT - viewport);
  const offset = Math.min(furthest, Math.max(0, Math.round(scrollTop * scale(geometry))));
  const first = Math.floor(offset / ROW_HEIGHT);
  return {
    first,
    end: Math.min(rowCount, Math.ceil((offset + viewport) / ROW_HEIGHT)),
    hiddenPixels: offset % ROW_HEIGHT,
  };
}

/** The nearest scroll position at which a row is wholly in view. */
export function scrollTopShowing(geometry: Geometry, scrollTop: number, row: number): number {
  const ratio = scale(geometry);
  const latest = Math.floor((row * ROW_HEIGHT) / ratio);
  const earliest = Math.ceil(((row + 1) * ROW_HEIGHT - geometry.viewport) / ratio);
  return Math.min(latest, Math.max(earliest, scrollTop));
}
