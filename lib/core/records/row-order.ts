import type { SqlConnection } from '../sql/connection';
import type { Warehouse } from '../tables/warehouse';

const ORDERS_KEPT = 4;
/** A scroll cancels one page and asks for another straight after. */
const GRACE_MS = 5;

/** The tables that have been made, by their query. The last was used last. */
const ordersByWarehouse = new WeakMap<Warehouse, Map<string, Order>>();
let made = 0;

/**
 * A table whose `rowid` is a row's rank in a sorted or filtered view, and whose `pos` is that row.
 * With it the last page costs as little as the first, where `OFFSET` would take seconds.
 */
export function orderTable(
  warehouse: Warehouse,
  positions: string,
  signal: AbortSignal | undefined,
): Promise<string> {
  signal?.throwIfAborted();
  const orders = ordersByWarehouse.get(warehouse) ?? new Map<string, Order>();
  ordersByWarehouse.set(warehouse, orders);
  const known = orders.get(positions);
  const order = known && !known.isGivenUp ? known : new Order(warehouse.sql, positions);
  orders.delete(positions);
  orders.set(positions, order);
  for (const [query, stale] of [...orders].slice(0, -ORDERS_KEPT)) {
    orders.delete(query);
    stale.drop();
  }
  return order.whenMade(signal);
}

/** It is made for as long as any page waits for it, so that scrolling does not start it over. */
class Order {
  private readonly name = `wb_order${(made += 1)}`;
  private readonly controller = new AbortController();
  private readonly making: Promise<unknown>;
  private isMade = false;
  private waiting = 0;

  constructor(
    private readonly sql: SqlConnection,
    positions: string,
  ) {
    const { controller, name } = this;
    this.making = sql.query(`CREATE TABLE ${name} AS ${positions}`, controller.signal);
    this.making.then(
      () => (this.isMade = true),
      () => controller.abort(),
    );
  }

  get isGivenUp(): boolean {
    return this.controller.signal.aborted && !this.isMade;
  }

  async whenMade(signal: AbortSignal | undefined): Promise<string> {
    const leave = (): void => {
      this.waiting -= 1;
      AbortSignal.timeout(GRACE_MS).addEventListener('abort', () => {
        if (this.waiting === 0) this.controller.abort();
      });
    };
    this.waiting += 1;
    signal?.addEventListener('abort', leave);
    try {
      await this.making;
      return this.name;
    } finally {
      signal?.removeEventListener('abort', leave);
    }
  }

  drop(): void {
    this.making.then(() => this.sql.query(`DROP TABLE ${this.name}`)).catch(() => undefined);
  }
}
