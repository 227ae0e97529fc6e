import { createRequire } from 'node:module';
import type * as blocking from '@duckdb/duckdb-wasm/blocking';
import type { Cell, SqlConnection } from '../lib/core/sql/connection';
import { quoteText } from '../lib/core/sql/quote';

const require = createRequire(import.meta.url);

/** The browser's engine, locked as it is there. It cannot load Parquet, and cannot be cancelled. */
export async function wasmDatabase(): Promise<SqlConnection> {
  const duckdb = require('@duckdb/duckdb-wasm/blocking') as typeof blocking;
  const bundle = {
    mainModule: require.resolve('@duckdb/duckdb-wasm/dist/duckdb-eh.wasm'),
    mainWorker: '',
  };
  const database = await duckdb.createDuckDB(
    { mvp: bundle, eh: bundle },
    new duckdb.VoidLogger(),
    duckdb.NODE_RUNTIME,
  );
  await database.instantiate();
  const connection = database.connect();
  connection.query(`SET autoinstall_known_extensions = false; SET autoload_known_extensions = false;
    SET enable_external_access = false; SET lock_configuration = true`);

  const query = async (sql: string): Promise<Cell[][]> => {
    const rows: Cell[][] = [];
    for (const batch of await connection.send(sql)) {
      for (let row = 0; row < batch.numRows; row += 1) {
        const values = batch.schema.fields.map(
          (_, at) => batch.getChildAt(at)?.get(row) as string | number | null,
        );
        rows.push(values.map((value) => (value === null ? null : String(value))));
      }
    }
    return rows;
  };
  return {
    query,
    async appendText(table, rows) {
      const tuples = rows.map((row) =>
        row.map((cell) => (cell === null ? 'NULL' : quoteText(cell))),
      );
      await query(
        `INSERT INTO ${table} VALUES ${tuples.map((cells) => `(${cells.join()})`).join()}`,
      );
    },
    loadParquet: () => Promise.reject(new Error('Use JSONL or CSV tables with this database.')),
  };
}
