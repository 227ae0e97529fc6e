import { releaseAt } from '@/lib/core/debug/state-at';
import { isJsonObject } from '@/lib/core/format/json';
import type { Spec } from '@/lib/core/format/spec';
import type { Inspection } from '@/lib/core/inspect/context';
import { summarise, type ReleaseSummary } from '@/lib/core/inspect/summary';
import type { Draft } from '@/lib/core/release/draft';
import { fingerprintFiles, shapeOfRelease } from '@/lib/core/release/identity';
import { ReleaseReader, type Progress, type Release } from '@/lib/core/release/release';
import { estimateDecodedBytes, refuseTooLargeForBrowser } from '@/lib/core/release/size';
import { Scheduler, type Priority } from '@/lib/core/sql/scheduler';
import type { GivenFiles } from '../given-files';
import { holdLifeline } from '../lifeline';
import { sourceOf } from './blob-source';
import { WasmDatabase } from './duckdb';
import { crashMessage, MissingFileError } from './faults';
import { generateFiles } from './generate';
import { questions, type Question } from './questions';

/** `request` 0 is the opening of the release. */
export type WorkerNews =
  | { kind: 'progress'; request: number; label: string; fraction: number | undefined }
  | { kind: 'crash'; message: string };

export interface Request {
  id: number;
  question: Question;
  given: unknown;
  priority: Priority;
}

export interface Reading {
  summary: ReleaseSummary;
  shape: string;
}

const PROGRESS_INTERVAL_MS = 80;

/** One release's life in the worker. Closing the release ends the worker, and frees all of its memory. */
export class ReleaseService {
  private scheduler: Promise<Scheduler> | undefined;
  private reader: ReleaseReader | undefined;
  private release: Release | undefined;
  private readonly running = new Map<number, AbortController>();
  private tell: (news: WorkerNews) => void = () => undefined;

  /** Resolves once the worker holds its `lifeline`. The database goes on starting. */
  boot(vendorUrl: string, lifeline: string, tell: (news: WorkerNews) => void): Promise<void> {
    this.tell = tell;
    const onFatal = (message: string): void => tell({ kind: 'crash', message });
    this.scheduler = WasmDatabase.start(vendorUrl, onFatal)
      .then(async (database) => new Scheduler(database, await database.connect()))
      .catch((error: unknown) => {
        onFatal(error instanceof MissingFileError ? error.message : crashMessage(error));
        // The page ends this worker, and tells whoever waits.
        return new Promise<never>(() => undefined);
      });
    return holdLifeline(lifeline);
  }

  async generate(spec: Spec): Promise<GivenFiles> {
    const progress = this.progressOf(0);
    progress('Starting the database');
    return generateFiles(spec, { sql: (await this.booted()).lane('visible'), progress });
  }

  /** Finds the release among the files, and returns its fingerprint. */
  async open(given: GivenFiles): Promise<string> {
    const progress = this.progressOf(0);
    progress('Starting the database');
    const sql = (await this.booted()).lane('visible');
    this.reader = await ReleaseReader.open(sourceOf(given), sql, progress);
    const { name, files } = this.reader.source;
    refuseTooLargeForBrowser(name, await estimateDecodedBytes(files));
    return fingerprintFiles(files);
  }

  async read(draft: Draft): Promise<Reading> {
    if (!this.reader) throw new Error('No release is open.');
    const release = await this.reader.read(draft);
    this.release = release;
    return { summary: summarise(release), shape: await shapeOfRelease(release) };
  }

  async ask({ id, question, given, priority }: Request): Promise<unknown> {
    const { release } = this;
    if (!release) throw new Error('No release is open.');
    const controller = new AbortController();
    this.running.set(id, controller);
    try {
      const { signal } = controller;
      const sql = (await this.booted()).lane(priority, signal);
      const answer = questions[question] as (inspection: Inspection, given: unknown) => unknown;
      const inspection = { release, sql, signal, progress: this.progressOf(id) };
      // Whatever is asked about a snapshot can be asked about a moment of an episode.
      const snapshot =
        isJsonObject(given) && typeof given.snapshot === 'string' ? given.snapshot : '';
      return await answer({ ...inspection, release: await releaseAt(inspection, snapshot) }, given);
    } finally {
      this.running.delete(id);
    }
  }

  cancel(id: number): void {
    this.running.get(id)?.abort();
  }

  private booted(): Promise<Scheduler> {
    return this.scheduler ?? Promise.reject(new Error('The worker was not started.'));
  }

  /** Tells at most one report in each interval, and always the last. */
  private progressOf(request: number): Progress {
    let untold: WorkerNews | undefined;
    let toldAt = -Infinity;
    const tell = (): void => {
      if (untold) this.tell(untold);
      untold = undefined;
      toldAt = performance.now();
    };
    return (label, fraction) => {
      const isWaiting = untold !== undefined;
      untold = { kind: 'progress', request, label, fraction };
      if (performance.now() - toldAt >= PROGRESS_INTERVAL_MS) tell();
      else if (!isWaiting) setTimeout(tell, PROGRESS_INTERVAL_MS);
    };
  }
}
