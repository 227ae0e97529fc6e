import { AsyncDuckDB, VoidLogger, type AsyncDuckDBConnection } from '@duckdb/duckdb-wasm';
import type { RecordBatch } from 'apache-arrow';
import { InputError, messageOf } from '@/lib/core/errors';
import type { SourceFile } from '@/lib/core/files/source';
import type { Cell, ParquetPlan, SqlConnection } from '@/lib/core/sql/connection';
import { textRowsToArrow } from './arrow-text';
import { parquetAsArrow } from './parquet-arrow';

/** Left to itself, DuckDB-WASM would download its Parquet and JSON readers from a CDN. */
const LOCK_DOWN = [
  'SET autoinstall_known_extensions = false',
  'SET autoload_known_extensions = false',
  'SET enable_external_access = false',
  'SET lock_configuration = true',
];

export class WasmDatabase implements SqlConnection {
  private constructor(
    private readonly database: AsyncDuckDB,
    private readonly connection: AsyncDuckDBConnection,
    private readonly vendorUrl: string,
  ) {}

  static async start(vendorUrl: string, onCrash: (cause: string) => void): Promise<WasmDatabase> {
    const wasmUrl = `${vendorUrl}duckdb-eh.wasm`;
    // DuckDB never reports a failed download: its start would simply not end.
    const found = await fetch(wasmUrl, { method: 'HEAD' }).then(
      ({ ok }) => ok,
      () => false,
    );
    if (!found) throw new InputError(`The database engine could not be loaded from ${wasmUrl}.`);

    const worker = new Worker(`${vendorUrl}duckdb-browser-eh.worker.js`);
    worker.addEventListener('error', (event) =>
      onCrash(event.message || 'its worker could not be loaded'),
    );
    const database = new AsyncDuckDB(new VoidLogger(), worker);
    await database.instantiate(wasmUrl);
    const connection = await database.connect();
    await connection.query(LOCK_DOWN.join('; '));
    return new WasmDatabase(database, connection, vendorUrl);
  }

  /** A further connection to the same database. Its queries take turns with this one's. */
  async connect(): Promise<WasmDatabase> {
    return new WasmDatabase(this.database, await this.database.connect(), this.vendorUrl);
  }

  async query(sql: string, signal?: AbortSignal): Promise<Cell[][]> {
    const cancel = (): void => void this.connection.cancelSent();
    signal?.addEventListener('abort', cancel);
    try {
      const rows: Cell[][] = [];
      // Only `send` can be cancelled.
      for await (const batch of await this.connection.send(sql)) appendRows(rows, batch);
      return rows;
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener('abort', cancel);
    }
  }

  appendText(table: string, rows: readonly Cell[][]): Promise<void> {
    return this.connection.insertArrowFromIPCStream(textRowsToArrow(rows), {
      name: table,
      create: false,
    });
  }

  async loadParquet(table: string, file: SourceFile, plan: ParquetPlan): Promise<void> {
    // A failed insert leaves half a stream behind in its connection.
    const connection = await this.database.connect();
    try {
      let create = true;
      for await (const stream of parquetAsArrow(
        file,
        plan,
        `${this.vendorUrl}parquet_wasm_bg.wasm`,
      )) {
        await connection.insertArrowFromIPCStream(stream, { name: table, create });
        create = false;
      }
    } catch (error) {
      throw new InputError(`the browser cannot decode it (${messageOf(error)})`);
    } finally {
      await connection.close();
    }
  }
}

function appendRows(rows: Cell[][], batch: RecordBatch): void {
  const columns = batch.schema.fields.map((_, index) => batch.getChildAt(index));
  for (let row = 0; row < batch.numRows; row += 1) {
    rows.push(
      columns.map((column) => {
        const value = column?.get(row) as string | number | bigint | boolean | null;
        return value === null ? null : String(value);
      }),
    );
  }
}
