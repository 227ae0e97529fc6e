import { once } from '@/lib/core/cache';
import { InputError } from '@/lib/core/errors';
import { blobFile } from '@/lib/core/files/source';
import type { JsonObject } from '@/lib/core/format/json';
import type { Spec } from '@/lib/core/format/spec';
import { defaultSpec } from '@/lib/core/generate/domains';
import { previewSpec, type SpecPreview } from '@/lib/core/generate/preview';
import { readDomain } from '@/lib/core/generate/read-domain';
import type { DomainStart } from '@/lib/core/generate/start/start';
import {
  sampleDomain,
  tryDomain,
  type DomainSample,
  type DomainTrial,
  type TrialSettings,
} from '@/lib/core/generate/try-domain';
import { provideSqliteBinary } from '@/lib/core/import/sqlite/connection';
import { fetchSqliteBinary } from './sqlite-binary';

export interface TrialRequest {
  value: JsonObject;
  settings: TrialSettings;
}

/** All that Design works out from a spec or a domain. The page ends it if it takes too long. */
export class PreviewService {
  private vendorUrl = '';
  /** Only solving tasks needs it. */
  private readonly database = once(async () => {
    const { WasmDatabase } = await import('./duckdb');
    return WasmDatabase.start(this.vendorUrl, (message) => reportError(new Error(message)));
  });

  boot(vendorUrl: string): void {
    this.vendorUrl = vendorUrl;
    provideSqliteBinary(() => fetchSqliteBinary(vendorUrl, () => undefined));
  }

  async startDatabase(): Promise<void> {
    await this.database();
  }

  spec({ spec, example }: { spec: Spec; example: number }): Promise<SpecPreview> {
    return previewSpec(spec, example);
  }

  /** What `waybill generate` takes for this file. Undefined for one with a problem. */
  defaultSpec(text: string): Spec | undefined {
    const { value, problems } = readDomain(text);
    return value && problems.length === 0 ? { ...defaultSpec(value), domain: '' } : undefined;
  }

  /** SQL, or a SQLite database with the -wal or -journal file beside it. */
  async fromFiles(picked: File[]): Promise<DomainStart> {
    const { startFromFile } = await import('@/lib/core/generate/start/start');
    const files = picked.map((file) => blobFile(file.name, file));
    const [file, ...others] = files.filter(({ path }) => !/-(wal|shm|journal)$/.test(path));
    if (!file || others.length > 0)
      throw new InputError('Choose one database, with its -wal file if it has one.');
    return startFromFile(file, files);
  }

  async fromSpec(spec: Spec): Promise<DomainStart> {
    return (await import('@/lib/core/generate/start/start')).startFromSpec(spec);
  }

  sample({ value, settings }: TrialRequest): Promise<DomainSample> {
    return sampleDomain(value, settings);
  }

  async trial({ value, settings }: TrialRequest): Promise<DomainTrial> {
    return tryDomain(value, settings, await this.database());
  }
}
