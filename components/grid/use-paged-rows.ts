import { useEffect, useMemo, useReducer } from 'react';
import { messageOf } from '@/lib/core/errors';
import type { Cell } from '@/lib/core/sql/connection';

/** DuckDB fetches up to 50 scattered rows without reading the rest of their columns. */
const PAGE_ROWS = 50;
const PAGES_KEPT = 120;
const ROWS_AHEAD = 30;

export type FetchRows = (offset: number, limit: number, signal: AbortSignal) => Promise<Cell[][]>;

interface Pages {
  loaded: Map<number, Cell[][]>;
  loading: Map<number, AbortController>;
  error?: string;
}

/** Reading a row is synchronous. Fetching is separate, and stops for pages that were scrolled past. */
export function usePagedRows(
  fetchRows: FetchRows,
  { first, end, rowCount }: { first: number; end: number; rowCount: number },
): { rowAt: (index: number) => Cell[] | undefined; error: string | undefined } {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const pages = useMemo(
    (): Pages & { fetchRows: FetchRows } => ({ fetchRows, loaded: new Map(), loading: new Map() }),
    [fetchRows],
  );
  const firstPage = Math.floor(Math.max(0, first - ROWS_AHEAD) / PAGE_ROWS);
  const lastPage = Math.floor(Math.min(end + ROWS_AHEAD, Math.max(0, rowCount - 1)) / PAGE_ROWS);
  const pageInView = Math.floor(first / PAGE_ROWS);

  useEffect(() => () => stopLoading(pages, () => true), [pages]);
  useEffect(() => {
    stopLoading(pages, (page) => page < firstPage || page > lastPage);
    const onwards = Array.from({ length: lastPage - pageInView + 1 }, (_, at) => pageInView + at);
    for (const page of [...onwards, firstPage]) {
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
  }, [pages, firstPage, pageInView, lastPage]);

  return {
    rowAt: (index) => pages.loaded.get(Math.floor(index / PAGE_ROWS))?.[index % PAGE_ROWS],
    error: pages.error,
  };
}

function stopLoading(pages: Pages, isUnwanted: (page: number) => boolean): void {
  for (const [page, controller] of pages.loading) {
    if (!isUnwanted(page)) continue;
    controller.abort();
    pages.loading.delete(page);
  }
}
