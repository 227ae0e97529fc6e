import { randomUUID } from 'node:crypto';
import { createWriteStream } from 'node:fs';
import { mkdir, rm, statfs, symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { setImmediate } from 'node:timers/promises';
import { DuckDBInstance, type DuckDBConnection } from '@duckdb/node-api';
import type { Bytes } from '../core/bytes';
import { InputError, messageOf } from '../core/errors';
import type { SourceFile } from '../core/files/source';
import type { ByteRanges, Cell, SqlConnection } from '../core/sql/connection';
import { quoteText } from '../core/sql/quote';
import { DiskShelf } from './disk-shelf';
import { readRange } from './read-range';
import { isBeyondDuckdb, recodeParquet } from './recode-parquet';
import { makeScratchFolder, removeScratchFolder } from './scratch-folder';

const CLOSED = 'The database has been closed.';
const MEMORY_LIMIT = '512MiB';
const MAX_SPILL_BYTES = 16 * 1024 ** 3;
const INTERRUPT_INTERVAL_MS = 50;

/**
 * Native DuckDB, in memory, spilling to a temporary folder. It runs a release's own SQL, so it can
 * reach no file but those in that folder, and its settings are locked.
 */
export class NativeDatabase implements SqlConnection {
  /** Each running statement, with what stops it. */
  private readonly running = new Map<Promise<unknown>, AbortController>();
  private isClosed = false;
  private spooled = 0;
  readonly shelf: DiskShelf;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    private readonly scratch: string,
    private readonly inbox: string,
  ) {
    this.shelf = new DiskShelf(join(scratch, 'shelf'));
  }

  static async start(): Promise<NativeDatabase> {
    const scratch = await makeScratchFolder();
    // DuckDB lets SQL into its own folders, so their names must be beyond guessing.
    const inbox = join(scratch, randomUUID());
    await mkdir(inbox);
    const { bavail, bsize } = await statfs(scratch);
    const spillBytes = Math.min(MAX_SPILL_BYTES, Math.floor((bavail * bsize) / 2));
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      enable_external_file_cache: 'false',
      memory_limit: MEMORY_LIMIT,
      temp_directory: join(scratch, randomUUID()),
    });
    const connection = await instance.connect();
    const settings = [
      "TimeZone = 'UTC'",
      `max_temp_directory_size = '${spillBytes} bytes'`,
      `allowed_directories = [${quoteText(inbox)}]`,
      'enable_external_access = false',
      'lock_configuration = true',
    ];
    for (const setting of settings) await connection.run(`SET ${setting}`);
    return new NativeDatabase(instance, connection, scratch, inbox);
  }

  query(sql: string, signal?: AbortSignal): Promise<Cell[][]> {
    if (this.isClosed) return Promise.reject(new Error(CLOSED));
    const stop = new AbortController();
    const rows = this.run(sql, signal ? AbortSignal.any([signal, stop.signal]) : stop.signal);
    this.running.set(rows, stop);
    return rows.finally(() => this.running.delete(rows));
  }

  private async run(sql: string, signal: AbortSignal): Promise<Cell[][]> {
    signal.throwIfAborted();
    let repeating: NodeJS.Timeout | undefined;
    const interrupt = (): void => {
      this.connection.interrupt();
      // An interrupt that arrives before the statement has begun is forgotten.
      repeating = setInterval(() => this.connection.interrupt(), INTERRUPT_INTERVAL_MS);
    };
    signal.addEventListener('abort', interrupt);
    try {
      const reader = await this.connection.runAndReadAll(sql);
      return reader
        .getRows()
        .map((row) => row.map((value) => (value === null ? null : String(value))));
    } catch (error) {
      signal.throwIfAborted();
      throw error;
    } finally {
      clearInterval(repeating);
      signal.removeEventListener('abort', interrupt);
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
    try {
      await this.readParquet(table, file);
    } catch (error) {
      if (!isBeyondDuckdb(error)) throw error;
      const recoded = await recodeParquet(file).catch(() => undefined);
      if (!recoded) throw error;
      await this.readParquet(table, recoded);
    }
  }

  private async readParquet(table: string, file: SourceFile): Promise<void> {
    // The file is within DuckDB's reach only while it loads.
    const path = join(this.inbox, `${(this.spooled += 1)}.parquet`);
    try {
      await linkOrCopy(file, path);
      await this.connection.run(
        `CREATE TABLE ${table} AS FROM read_parquet(${quoteText(path)}, hive_partitioning = false)`,
      );
    } catch (error) {
      throw new InputError(messageOf(error).replaceAll(path, file.path).split('\n')[0]);
    } finally {
      await rm(path, { force: true });
    }
  }

  /** DuckDB's thread idles until the event loop delivers its last result, so let the loop run. */
  readonly turn = (): Promise<void> => setImmediate();

  readonly stash = async (bytes: Bytes): Promise<ByteRanges> => {
    const path = join(this.scratch, `${(this.spooled += 1)}.stash`);
    await writeFile(path, bytes);
    return { slice: (start, end) => readRange(path, start, end) };
  };

  /** Closing under a running statement would crash the process. */
  async close(): Promise<void> {
    this.isClosed = true;
    for (const stop of this.running.values()) stop.abort(new Error(CLOSED));
    await Promise.allSettled(this.running.keys());
    this.connection.closeSync();
    this.instance.closeSync();
    this.shelf.close();
    removeScratchFolder(this.scratch);
  }
}

async function linkOrCopy(file: SourceFile, path: string): Promise<void> {
  if (typeof file.handle === 'string') {
    try {
      await symlink(resolve(file.handle), path);
      return;
    } catch {
      // Windows gives links only to some users.
    }
  }
  await pipeline(file.chunks(), createWriteStream(path));
}
