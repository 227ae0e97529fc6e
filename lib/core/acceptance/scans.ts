import type { Inspection } from '../release/context';
import type { Cell } from '../sql/connection';
import type { Warehouse } from '../tables/warehouse';

const answers = new WeakMap<Warehouse, Map<string, Cell[][]>>();

/**
 * Runs a query over loaded tables once. A table's SQL name stands for its content, so neither an
 * edit to the release nor a keystroke in the spec scans a large table again.
 */
export async function scan({ release, sql }: Inspection, statement: string): Promise<Cell[][]> {
  const { warehouse } = release.tables;
  const known = answers.get(warehouse) ?? new Map<string, Cell[][]>();
  answers.set(warehouse, known);
  const rows = known.get(statement) ?? (await sql.query(statement));
  known.set(statement, rows);
  return rows;
}
