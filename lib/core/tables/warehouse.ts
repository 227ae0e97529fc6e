import { Cache, memoize, type CacheKey } from '../cache';
import { InputError } from '../errors';
import type { SourceFile } from '../files/source';
import type { Cell, SqlConnection } from '../sql/connection';
import { SharedWork } from '../sql/shared-work';
import type { Hire } from '../threads';
import { loadTable, type TableData } from './load-table';
import { TablePool } from './table-pool';

/** Makes an entry. Any table that it creates is named `sqlName`, or begins with that and `_`. */
type Build<T> = (sql: SqlConnection, sqlName: string) => Promise<T>;

/** A warehouse, with the lane of the request that asks. */
export interface Access {
  warehouse: Warehouse;
  sql: SqlConnection;
}

interface Shared<T = unknown> {
  work: SharedWork<T>;
  sqlName: string;
}

let namespaces = 0;

/**
 * One release's tables in DuckDB, and its cache. It outlives any one reading of the release, so an
 * edit or a corrected mapping loads nothing twice.
 */
export class Warehouse {
  readonly cache = new Cache();
  /** Begins its SQL names, so that two releases in one database can be joined. */
  readonly namespace: string = `wb_${(namespaces += 1)}`;
  private readonly disposal = new AbortController();
  private readonly pool = new TablePool(() => this.newName());
  private count = 0;
  private readonly numberOf = memoize<object, [], number>(() => (this.count += 1));

  /** `sql` is private: a request uses its own lane, which has its priority and can be cancelled. */
  constructor(
    private readonly sql: SqlConnection,
    readonly host?: Warehouse,
    /** Where there are threads to share long work. */
    readonly hire?: Hire,
  ) {}

  /** For a second release in the same database, which is disposed of first. */
  guest(): Warehouse {
    return new Warehouse(this.sql, this, this.hire);
  }

  /** For reading the release itself, which any later request would need. It is never cancelled. */
  load<T>(key: CacheKey, build: Build<T>, cache = this.cache): Promise<T> {
    return cache.memoize(key, () => this.build(this.sql, this.newName(), build));
  }

  /** For work that requests share. It stops when the last of them is cancelled. */
  async share<T>(
    asker: SqlConnection,
    key: CacheKey,
    build: Build<T>,
    cache: Cache<Shared> | Cache = this.cache,
  ): Promise<T> {
    asker.request?.signal?.throwIfAborted();
    const entries = cache as Cache<Shared<T>>;
    const entry: Shared<T> = entries.memoize(key, () => {
      const sqlName = this.newName();
      const run = (sql: SqlConnection): Promise<T> => this.build(sql, sqlName, build);
      return { sqlName, work: new SharedWork(asker, run, () => entries.delete(key, entry)) };
    });
    return entry.work.join(asker);
  }

  /** A cache for `share` that holds only a few entries, and drops the tables of the others. */
  recent(key: CacheKey, limit: number): Cache<Shared> {
    const evict = ({ work, sqlName }: Shared): void =>
      void work.result.then(() => this.drop(sqlName)).catch(() => undefined);
    return this.cache.memoize(key, () => new Cache(limit, evict));
  }

  newName(): string {
    return `${this.namespace}_${(this.count += 1)}`;
  }

  get stash(): SqlConnection['stash'] {
    return this.sql.stash;
  }

  get shelf(): SqlConnection['shelf'] {
    return this.sql.shelf;
  }

  /** Also drops those whose names begin with it. It works after a request is cancelled. */
  async drop(sqlName: string): Promise<void> {
    const held = await this.sql.query(
      `SELECT table_type, table_name FROM information_schema.tables
       WHERE starts_with(table_name || '_', '${sqlName}_')`,
    );
    for (const [type, name] of held)
      await this.sql.query(`DROP ${type === 'VIEW' ? 'VIEW' : 'TABLE'} IF EXISTS ${name ?? ''}`);
  }

  /** Frees its tables and its cache. Work that is under way frees its own as it ends. */
  dispose(): Promise<void> {
    this.disposal.abort(new InputError('This release has been closed.'));
    this.cache.clear();
    return this.drop(this.namespace);
  }

  /** Lets a worker hear its messages. */
  async turn(): Promise<void> {
    await this.sql.turn?.();
  }

  /** Stands for a file's content in a cache key. Paths will not do: an edited file keeps its path. */
  identify(objects: readonly object[]): number[] {
    return objects.map((one) => this.numberOf(one));
  }

  table(files: readonly SourceFile[], declaredColumns: readonly string[] = []): Promise<TableData> {
    // Declared columns matter only where the files name none.
    const declared = files.every((file) => file.size < 8) ? declaredColumns : [];
    return this.load(['table', this.identify(files), declared], async (sql, sqlName) => {
      const data = await loadTable(sql, sqlName, files, declared, { pool: this.pool });
      this.cache.set(['loaded', this.identify(files)], true);
      return data;
    });
  }

  hasLoaded(files: readonly SourceFile[]): boolean {
    return this.cache.get(['loaded', this.identify(files)]) === true;
  }

  private async build<T>(sql: SqlConnection, sqlName: string, build: Build<T>): Promise<T> {
    try {
      this.disposal.signal.throwIfAborted();
      const built = await build(sql, sqlName);
      this.disposal.signal.throwIfAborted();
      return built;
    } catch (error) {
      await this.drop(sqlName).catch(() => undefined);
      throw error;
    }
  }
}

/** Runs a query over loaded tables once. A table's SQL name stands for its content. */
export function scan({ warehouse, sql }: Access, statement: string): Promise<Cell[][]> {
  return warehouse.share(sql, statement, (lane) => lane.query(statement));
}
