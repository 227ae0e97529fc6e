import { once } from 'node:events';
import { expect, test } from 'vitest';
import type { Cell, SqlConnection } from '../sql/connection';
import { Warehouse } from '../tables/warehouse';
import { orderTable } from './row-order';

const POSITIONS = 'SELECT pos FROM t';

/** A database whose statements run until they are told to end, or are cancelled. */
function slowWarehouse(): { warehouse: Warehouse; endings: (() => void)[] } {
  const endings: (() => void)[] = [];
  const query: SqlConnection['query'] = (_sql, signal) =>
    new Promise<Cell[][]>((resolve, reject) => {
      endings.push(() => resolve([]));
      signal?.addEventListener('abort', () => reject(new Error('cancelled')));
    });
  return { warehouse: new Warehouse({ query } as SqlConnection), endings };
}

test('ranking goes on when one page is cancelled for another of the same view', async () => {
  const { warehouse, endings } = slowWarehouse();
  const scrolledPast = new AbortController();
  void orderTable(warehouse, POSITIONS, scrolledPast.signal);
  scrolledPast.abort();
  const ranks = orderTable(warehouse, POSITIONS, new AbortController().signal);
  // Timers fire in order, so the grace has ended by then.
  await once(AbortSignal.timeout(50), 'abort');

  expect(endings).toHaveLength(1);
  endings[0]?.();
  expect(await ranks).toMatch(/^wb_order/);
});

test('ranking stops when no page waits for it, and starts again when one does', async () => {
  const { warehouse, endings } = slowWarehouse();
  const left = new AbortController();
  const abandoned = orderTable(warehouse, POSITIONS, left.signal);
  left.abort();
  await expect(abandoned).rejects.toThrow('cancelled');

  const ranks = orderTable(warehouse, POSITIONS, undefined);
  expect(endings).toHaveLength(2);
  endings[1]?.();
  expect(await ranks).toMatch(/^wb_order/);
});
