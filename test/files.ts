import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { DuckDBInstance } from '@duckdb/node-api';
import type { Bytes } from '../lib/core/bytes';
import { quoteText } from '../lib/core/sql/quote';

/** A release as a map from path to content. */
export type Files = Record<string, string | Bytes>;

export function textOf(content: string | Bytes | undefined): string {
  return typeof content === 'string' ? content : new TextDecoder().decode(content);
}

/** As PowerShell saves text. */
export function utf16(text: string): Bytes {
  return new Uint8Array(Buffer.from(`\uFEFF${text}`, 'utf16le'));
}

export function writeFiles(folder: string, files: Files): string {
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** A real Parquet file with the rows of a query. */
export async function parquet(select: string): Promise<Bytes> {
  const folder = mkdtempSync(join(tmpdir(), 'waybill-test-'));
  // Waybill's own database may not write files.
  const database = await DuckDBInstance.create();
  const connection = await database.connect();
  try {
    const path = join(folder, 'rows.parquet');
    await connection.run("SET TimeZone = 'UTC'");
    await connection.run(`COPY (${select}) TO ${quoteText(path)} (FORMAT parquet)`);
    return new Uint8Array(readFileSync(path));
  } finally {
    connection.closeSync();
    database.closeSync();
    rmSync(folder, { recursive: true });
  }
}
