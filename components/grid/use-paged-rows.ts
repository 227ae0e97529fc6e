import { useEffect, useMemo, useReducer, useRef } from 'react';
import { messageOf } from '@/lib/core/errors';
import type { Cell } from '@/lib/core/sql/connection';

/** DuckDB fetches up to 50 scattered rows without reading the rest of their columns. */
export const PAGE_ROWS = 50;
const PAGES_KEPT = 120;
const ROWS_AHEAD = 30;

export type FetchRows = (offset: number, limit: number, signal: AbortSignal) => Promise<Cell[][]>;

interface Pages {
  loaded: Map<number, Cell[][]>;
  loading: Map<number, AbortController>;
  error?: string;
}

interface PagedRows {
  rowAt: (index: number) => Cell[] | undefined;
  /** Until a new view's first rows arrive, what stood there before. Blanking it would only flicker. */
  formerRowAt: (index: number) => Cell[] | undefined;
  /** Some of the rows in view have not arrived. */
  isLoading: boolean;
  error: string | undefined;
}

/** Reading a row is synchronous. Fetching is separate, and stops for pages that were scrolled past. */
export function usePagedRows(
  fetchRows: FetchRows,
  { first, end, rowCount }: { first: number; end: number; rowCount: number },
  firstPage?: Cell[][],
): PagedRows {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const pages = useMemo(
    (): Pages & { fetchRows: FetchRows } => ({
      fetchRows,
      loaded: new Map(firstPage ? [[0, firstPage]] : []),
      loading: new Map(),
    }),
    [fetchRows, firstPage],
  );
  const pagesOf = (from: number, to: number): number[] => {
    const low = pageOf(Math.max(0, from));
    const high = pageOf(Math.max(0, Math.min(rowCount, to) - 1));
    return Array.from({ length: high - low + 1 }, (_, at) => low + at);
  };
  const inView = pagesOf(first, end);
  const isLoading = inView.some((page) => !pages.loaded.has(page));
  // The pages around wait for those in view, and for whatever else the same click has asked.
  const wanted = (isLoading ? inView : pagesOf(first - ROWS_AHEAD, end + ROWS_AHEAD)).join();
  const former = useRef(pages);
  useEffect(() => {
    if (!isLoading) former.current = pages;
  });

  useEffect(() => () => stopLoading(pages, () => true), [pages]);
  useEffect(() => {
    const numbers = wanted.split(',').filter(Boolean).map(Number);
    stopLoading(pages, (page) => !numbers.includes(page));
    for (const page of numbers) {
      if (pages.loaded.has(page) || pages.loading.has(page)) continue;
      const controller = new AbortController();
      pages.loading.set(page, controller);
      pages
        .fetchRows(page * PAGE_ROWS, PAGE_ROWS, controller.signal)
        .then((rows) => {
          pages.loaded.set(page, rows);
          const furthest = [...pages.loaded.keys()].sort(
            (a, b) => Math.abs(a - page) - Math.abs(b - page),
          );
          for (const stale of furthest.slice(PAGES_KEPT)) pages.loaded.delete(stale);
        })
        .catch((error: unknown) => {
          if (!controller.signal.aborted) pages.error = messageOf(error);
        })
        .finally(() => {
          if (pages.loading.get(page) === controller) pages.loading.delete(page);
          redraw();
        });
    }
  }, [pages, wanted]);

  const mayKeepFormer = pages.loaded.size === 0 && pages.error === undefined;
  return {
    rowAt: (index) => rowIn(pages, index),
    formerRowAt: (index) => (mayKeepFormer ? rowIn(former.current, index) : undefined),
    isLoading: isLoading && pages.error === undefined,
    error: pages.error,
  };
}

function pageOf(row: number): number {
  return Math.floor(row / PAGE_ROWS);
}

function rowIn({ loaded }: Pages, index: number): Cell[] | undefined {
  return loaded.get(pageOf(index))?.[index % PAGE_ROWS];
}

function stopLoading(pages: Pages, isUnwanted: (page: number) => boolean): void {
  for (const [page, controller] of pages.loading) {
    if (!isUnwanted(page)) continue;
    controller.abort();
    pages.loading.delete(page);
  }
}
