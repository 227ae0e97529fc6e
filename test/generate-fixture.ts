import { onTestFinished } from 'vitest';
import { collectBytes, type Bytes } from '../lib/core/bytes';
import type { CheckReport } from '../lib/core/checks/finding';
import type { Spec } from '../lib/core/format/spec';
import { generateRelease, type Generated } from '../lib/core/generate/generate';
import type { Release } from '../lib/core/release/release';
import { runChecks } from '../lib/core/report/run-checks';
import type { SqlConnection } from '../lib/core/sql/connection';
import type { Hire } from '../lib/core/threads';
import { NativeDatabase } from '../lib/node/duckdb';
import { sqlOf } from './connection';

export interface GeneratedFiles extends Generated {
  files: Record<string, Bytes>;
}

/** Generates in memory, on native DuckDB unless it is given another. */
export async function generateFiles(
  spec: Spec,
  given?: SqlConnection,
  hire?: Hire,
): Promise<GeneratedFiles> {
  const files: Record<string, Bytes> = {};
  const write = async (path: string, chunks: AsyncIterable<Bytes>): Promise<void> => {
    files[path] = await collectBytes(chunks);
  };
  const sql = given ?? (await nativeDatabase());
  return { ...(await generateRelease(spec, { write }, { sql, ...(hire && { hire }) })), files };
}

export function checkAll(release: Release): Promise<CheckReport> {
  return runChecks(release, { sql: sqlOf(release) });
}

async function nativeDatabase(): Promise<SqlConnection> {
  const database = await NativeDatabase.start();
  onTestFinished(() => database.close());
  return database;
}
