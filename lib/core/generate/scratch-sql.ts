import type { SqlConnection } from '../sql/connection';
import { quoteText } from '../sql/quote';

let scratchCount = 0;

/**
 * Lends a connection on which a release can be opened for a while. Every reading of a release
 * names its tables `wb_1`, `wb_2` and so on, so these get other names, and are dropped at the end.
 */
export async function withScratchSql<T>(
  sql: SqlConnection,
  use: (scratch: SqlConnection) => Promise<T>,
): Promise<T> {
  scratchCount += 1;
  const prefix = `wb_scratch${scratchCount}_`;
  const rename = (text: string): string =>
    text.replace(/'[^']*'|\bwb_(?=\d)/g, (found) => (found === 'wb_' ? prefix : found));
  try {
    return await use({
      query: (statement, signal) => sql.query(rename(statement), signal),
      appendText: (table, rows) => sql.appendText(rename(table), rows),
      loadParquet: (table, file, plan) => sql.loadParquet(rename(table), file, plan),
    });
  } finally {
    const made = await sql.query(
      `SELECT table_type, table_name FROM information_schema.tables
       WHERE starts_with(table_name, ${quoteText(prefix)}) ORDER BY table_type DESC`,
    );
    for (const [type, name] of made) {
      await sql.query(`DROP ${type === 'VIEW' ? 'VIEW' : 'TABLE'} ${name ?? ''}`);
    }
  }
}
