import { createWriteStream } from 'node:fs';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { DuckDBInstance, type DuckDBConnection } from '@duckdb/node-api';
import { InputError, messageOf } from '../core/errors';
import type { SourceFile } from '../core/files/source';
import type { Cell, SqlConnection } from '../core/sql/connection';
import { quoteText } from '../core/sql/quote';

/** Native DuckDB, in memory, spilling to a temporary folder. */
export class NativeDatabase implements SqlConnection {
  private spooled = 0;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    private readonly scratch: string,
  ) {}

  static async start(): Promise<NativeDatabase> {
    const scratch = await mkdtemp(join(tmpdir(), 'waybill-'));
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      temp_directory: join(scratch, 'spill'),
    });
    const connection = await instance.connect();
    await connection.run("SET TimeZone = 'UTC'");
    return new NativeDatabase(instance, connection, scratch);
  }

  async query(sql: string, signal?: AbortSignal): Promise<Cell[][]> {
    signal?.throwIfAborted();
    const interrupt = (): void => this.connection.interrupt();
    signal?.addEventListener('abort', interrupt);
    try {
      const reader = await this.connection.runAndReadAll(sql);
      return reader
        .getRows()
        .map((row) => row.map((value) => (value === null ? null : String(value))));
    } catch (error) {
      signal?.throwIfAborted();
      throw error;
    } finally {
      signal?.removeEventListener('abort', interrupt);
    }
  }

  async appendText(table: string, rows: readonly Cell[][]): Promise<void> {
    const appender = await this.connection.createAppender(table);
    try {
      for (const row of rows) {
        for (const cell of row) {
          if (cell === null) appender.appendNull();
          else appender.appendVarchar(cell);
        }
        appender.endRow();
      }
    } finally {
      appender.closeSync();
    }
  }

  async loadParquet(table: string, file: SourceFile): Promise<void> {
    // DuckDB would read these characters as a glob.
    const direct =
      typeof file.handle === 'string' && !/[*?[]/.test(file.handle) ? file.handle : undefined;
    const path = direct ?? join(this.scratch, `${(this.spooled += 1)}.parquet`);
    try {
      if (direct === undefined) await pipeline(file.chunks(), createWriteStream(path));
      await this.connection.run(
        `CREATE TABLE ${table} AS FROM read_parquet(${quoteText(path)}, hive_partitioning = false)`,
      );
    } catch (error) {
      throw new InputError(messageOf(error).replaceAll(path, file.path).split('\n')[0]);
    } finally {
      if (direct === undefined) await rm(path, { force: true });
    }
  }

  async close(): Promise<void> {
    this.connection.closeSync();
    this.instance.closeSync();
    await rm(this.scratch, { recursive: true, force: true });
  }
}
