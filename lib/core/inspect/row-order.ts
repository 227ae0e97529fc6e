import type { SqlConnection } from '../sql/connection';
import type { Warehouse } from '../tables/warehouse';

const ORDERS_KEPT = 4;

/** The tables that have been made, by their query. The last was used last. */
const ordersByWarehouse = new WeakMap<Warehouse, Map<string, Promise<string>>>();
let made = 0;

/**
 * A table whose `rowid` is a row's rank in a sorted or filtered view, and whose `pos` is that row.
 * With it the last page costs as little as the first, where `OFFSET` would take seconds.
 */
export async function orderTable(
  warehouse: Warehouse,
  sql: SqlConnection,
  positions: string,
): Promise<string> {
  const orders = ordersByWarehouse.get(warehouse) ?? new Map<string, Promise<string>>();
  ordersByWarehouse.set(warehouse, orders);
  // The request that began it may have been cancelled since.
  const known = await orders.get(positions)?.catch(() => undefined);
  const order = known === undefined ? create(sql, positions) : Promise.resolve(known);
  orders.delete(positions);
  orders.set(positions, order);
  for (const [query, stale] of [...orders].slice(0, -ORDERS_KEPT)) {
    orders.delete(query);
    stale.then((name) => warehouse.sql.query(`DROP TABLE ${name}`)).catch(() => undefined);
  }
  return order;
}

async function create(sql: SqlConnection, positions: string): Promise<string> {
  const name = `wb_order${(made += 1)}`;
  await sql.query(`CREATE TABLE ${name} AS ${positions}`);
  return name;
}
