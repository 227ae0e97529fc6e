import { Cache } from '../cache';
import { batches, getOrInsert } from '../collections';
import type { Environment } from '../environment/environment';
import { Runner } from '../environment/runner';
import { messageOf } from '../errors';
import type { HostHash } from '../files/hashing';
import type { FindingCode } from '../format/catalogue';
import type { Release } from '../release/release';
import { yieldTurn, type SqlConnection } from '../sql/connection';
import { CacheKeys } from './cache-keys';
import type { CheckProgress } from './finding';
import { brokeDown, condense, sentence, type CheckResult } from './results';

const ITEMS_PER_TURN = 2_000;

export interface CheckOptions {
  /** The connection for the checks' own queries. */
  sql: SqlConnection;
  signal?: AbortSignal | undefined;
  /** The fraction is of the whole run. */
  progress?: ((label: CheckProgress['label'], fraction: number) => void) | undefined;
  invariantTimeoutMs?: number | undefined;
  /** The release is a preview of unsaved edits, and not the open one. */
  isTrial?: boolean | undefined;
  /** No other run will follow, so what each task and episode showed need not be kept. */
  isLastRun?: boolean | undefined;
  /** The audit tries only the task of this id. */
  onlyTask?: string | undefined;
  sha256?: HostHash;
  /** Runs the references and the episodes' calls, in place of the release's contracts. */
  environment?: Environment | undefined;
}

/** A check of many tasks or episodes at once. It gives the results of each, in their order. */
export interface BatchCheck<T> {
  codes: readonly FindingCode[];
  run(context: CheckContext, items: readonly T[]): Promise<CheckResult[][]> | CheckResult[][];
}

/** What a check said. Only finished work is cached. */
interface CheckEntry {
  /** Stands for everything that it looked at. */
  key?: string;
  results: readonly CheckResult[];
  /** For an episode, the tools that it calls. Only reading its events can tell. */
  tools?: readonly string[];
}

export class CheckContext {
  readonly sql: SqlConnection;
  readonly keys: CacheKeys;
  readonly runner: Runner;
  /** A trial writes to a cache of its own, so that it displaces nothing of the open release's. */
  readonly cache: Cache<CheckEntry>;
  private readonly openCache: Cache<CheckEntry>;
  /** By episode, the `seq` at which it first changes each record. Only for those that notes speak of. */
  firstChanges = new Map<string, ReadonlyMap<string, number>>();
  /** How many checks have broken down. What was found while this rose is not kept. */
  failures = 0;
  /** The part of the whole run that the current family takes. */
  span: { start: number; size: number; done?: number } = { start: 0, size: 1 };

  constructor(
    readonly release: Release,
    readonly options: CheckOptions,
  ) {
    this.sql = options.sql;
    this.runner = new Runner(release, options.environment, options.signal);
    // An environment's code may have changed since the last run, and no key would show it.
    const caches = options.environment ? new Cache() : release.tables.warehouse.cache;
    const cacheNamed = (name: string): Cache<CheckEntry> =>
      caches.memoize(name, () => new Cache<CheckEntry>());
    this.openCache = cacheNamed('checks');
    this.cache = cacheNamed(options.isTrial ? 'trial checks' : 'checks');
    this.keys = new CacheKeys(release);
  }

  cached(slot: string): CheckEntry | undefined {
    return this.cache.get(slot) ?? this.openCache.get(slot);
  }

  report(label: string, fraction = 0): void {
    this.options.progress?.(label, this.span.start + this.span.size * fraction);
  }

  /** For slow work on the environment: reports one more of the current family's `count` items. */
  advance(label: string, count: number): void {
    const done = this.span.done ?? 0;
    this.span.done = done + 1;
    this.report(label, Math.min(1, done / count));
  }

  /** Waits behind more urgent queries. A bare `await` would not let a worker hear its messages. */
  async pause(): Promise<void> {
    this.options.signal?.throwIfAborted();
    await yieldTurn(this.sql);
    this.options.signal?.throwIfAborted();
  }

  /** For all tasks or notes. Shelved ones that were parsed can be let go only between turns. */
  async mapInTurns<T, U>(items: readonly T[], work: (item: T) => U): Promise<U[]> {
    const all: U[] = [];
    for (const some of batches(items, ITEMS_PER_TURN)) {
      await this.pause();
      for (const item of some) all.push(work(item));
    }
    return all;
  }

  async groupInTurns<T, K>(items: readonly T[], keyOf: (item: T) => K): Promise<Map<K, T[]>> {
    const groups = new Map<K, T[]>();
    await this.mapInTurns(items, (item) => getOrInsert(groups, keyOf(item), () => []).push(item));
    return groups;
  }

  /** A check that breaks down is listed as unchecked, and the others go on. */
  async guard(
    codes: readonly FindingCode[],
    subject: string | undefined,
    check: () => Promise<readonly CheckResult[]> | readonly CheckResult[],
  ): Promise<readonly CheckResult[]> {
    try {
      return await check();
    } catch (error) {
      return [this.failure(codes, subject, error)];
    }
  }

  /** Runs a guarded check, unless it has been run on the same `inputs` before. */
  once(
    codes: readonly FindingCode[],
    subject: string | undefined,
    inputs: unknown[],
    check: () => Promise<readonly CheckResult[]>,
  ): Promise<readonly CheckResult[]> {
    const key = String(this.keys.of([codes, subject, inputs]));
    return this.guard(codes, subject, async () => {
      const entry = this.cached(key);
      if (entry) return entry.results;
      await this.pause();
      const results = condense(await check());
      this.cache.set(key, { results });
      return results;
    });
  }

  async runBatch<T extends { id: string }>(
    checks: readonly BatchCheck<T>[],
    items: readonly T[],
  ): Promise<CheckResult[][]> {
    const byCheck: CheckResult[][][] = [];
    for (const check of checks) {
      await this.pause();
      byCheck.push(await this.isolate(check, items));
    }
    return items.map((_, index) => {
      const own: CheckResult[] = [];
      for (const results of byCheck) for (const result of results[index] ?? []) own.push(result);
      return own.length > 1 ? condense(own) : own;
    });
  }

  /** Halves a batch that fails, so that one item cannot leave the rest of it unchecked. */
  private async isolate<T extends { id: string }>(
    check: BatchCheck<T>,
    items: readonly T[],
  ): Promise<CheckResult[][]> {
    try {
      return await check.run(this, items);
    } catch (error) {
      if (items.length <= 1) return items.map(({ id }) => [this.failure(check.codes, id, error)]);
      this.throwIfCancelled(error);
      const middle = Math.ceil(items.length / 2);
      const first = await this.isolate(check, items.slice(0, middle));
      return [...first, ...(await this.isolate(check, items.slice(middle)))];
    }
  }

  private failure(
    codes: readonly FindingCode[],
    subject: string | undefined,
    error: unknown,
  ): CheckResult {
    this.throwIfCancelled(error);
    this.failures += 1;
    return brokeDown(codes, sentence(`The check could not run: ${messageOf(error)}`), subject);
  }

  /** The connection has its own cancellation signal. */
  private throwIfCancelled(error: unknown): void {
    this.options.signal?.throwIfAborted();
    if (error instanceof Error && error.name === 'AbortError') throw error;
  }
}
