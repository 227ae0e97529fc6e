import { createRequire } from 'node:module';
import type * as ParquetWasm from 'parquet-wasm/node';
import { messageOf } from '../core/errors';
import { memoryFile, readAll, type SourceFile } from '../core/files/source';

const SOUND_BUT_UNSUPPORTED =
  /Unsupported compression codec|encoding is only supported for|MAP_KEY_VALUE requires two/;

/** Whether native DuckDB refused a file for a rare feature of it, and not for damage. */
export function isBeyondDuckdb(error: unknown): boolean {
  return SOUND_BUT_UNSUPPORTED.test(messageOf(error));
}

/** The same rows in a plain Parquet file, by way of the decoder that the browser uses. */
export async function recodeParquet(file: SourceFile): Promise<SourceFile> {
  // Loaded only now, since compiling it would slow the start of every command.
  const load = createRequire(import.meta.url);
  const { readParquet, writeParquet } = load('parquet-wasm/node') as typeof ParquetWasm;
  return memoryFile(file.path, new Uint8Array(writeParquet(readParquet(await readAll(file)))));
}
