import { messageOf } from '../errors';
import type { HostHash } from '../files/hashing';
import type { FindingCode } from '../format/catalogue';
import type { Release } from '../release/release';
import { takeTurn, type SqlConnection } from '../sql/connection';
import type { CheckProgress } from './finding';
import { Memory, Stamps } from './memory';
import { brokeDown, condense, sentence, type Note } from './notes';

export interface CheckOptions {
  /** The lane for the checks' own queries. */
  sql: SqlConnection;
  signal?: AbortSignal | undefined;
  /** The fraction is of the whole run. */
  progress?: ((label: CheckProgress['label'], fraction: number) => void) | undefined;
  invariantTimeoutMs?: number | undefined;
  /** The reading is only being tried out, and is not the one that is open. */
  isTrial?: boolean | undefined;
  /** No other run will follow, so what each task and episode showed need not be kept. */
  isLastRun?: boolean | undefined;
  sha256?: HostHash;
}

/** A check of many tasks or episodes at once. It gives the notes of each, in their order. */
export interface BatchCheck<T> {
  codes: readonly FindingCode[];
  run(context: CheckContext, items: readonly T[]): Promise<Note[][]> | Note[][];
}

/** One run of the checks over one reading of a release. */
export class CheckContext {
  readonly sql: SqlConnection;
  readonly memory: Memory;
  readonly stamps: Stamps;
  /** How many checks have broken down. What was found while this rose is not kept. */
  failures = 0;
  /** The part of the whole run that the current family takes. */
  span = { start: 0, size: 1 };

  constructor(
    readonly release: Release,
    readonly options: CheckOptions,
  ) {
    this.sql = options.sql;
    this.memory = options.isTrial ? Memory.of(release).trial : Memory.of(release);
    this.stamps = new Stamps(release, this.memory);
  }

  report(label: string, fraction = 0): void {
    this.options.progress?.(label, this.span.start + this.span.size * fraction);
  }

  /** Waits behind more urgent queries. A bare `await` would not let a worker hear its messages. */
  async pause(): Promise<void> {
    this.options.signal?.throwIfAborted();
    await takeTurn(this.sql);
    this.options.signal?.throwIfAborted();
  }

  /** A check that breaks down is listed as unchecked, and the others go on. */
  async guard(
    codes: readonly FindingCode[],
    subject: string | undefined,
    check: () => Promise<readonly Note[]> | readonly Note[],
  ): Promise<readonly Note[]> {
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
    check: () => Promise<readonly Note[]>,
  ): Promise<readonly Note[]> {
    const stamp = String(this.stamps.of([codes, subject, inputs]));
    return this.guard(codes, subject, async () => {
      const kept = this.memory.kept.get(stamp);
      if (kept) return kept.notes;
      await this.pause();
      const notes = condense(await check());
      this.memory.kept.set(stamp, { stamp, notes });
      return notes;
    });
  }

  /** Each item's notes from all the checks. */
  async runBatch<T extends { id: string }>(
    checks: readonly BatchCheck<T>[],
    items: readonly T[],
  ): Promise<Note[][]> {
    const results: Note[][][] = [];
    for (const check of checks) {
      await this.pause();
      results.push(await this.isolate(check, items));
    }
    return items.map((_, index) => {
      const own: Note[] = [];
      for (const notes of results) for (const note of notes[index] ?? []) own.push(note);
      return own.length > 1 ? condense(own) : own;
    });
  }

  /** Halves a batch that fails, so that one item cannot leave the rest of it unchecked. */
  private async isolate<T extends { id: string }>(
    check: BatchCheck<T>,
    items: readonly T[],
  ): Promise<Note[][]> {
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
  ): Note {
    this.throwIfCancelled(error);
    this.failures += 1;
    return brokeDown(codes, sentence(`The check could not run: ${messageOf(error)}`), subject);
  }

  /** The lane may have been cancelled by a signal of its own. */
  private throwIfCancelled(error: unknown): void {
    this.options.signal?.throwIfAborted();
    if (error instanceof Error && error.name === 'AbortError') throw error;
  }
}
