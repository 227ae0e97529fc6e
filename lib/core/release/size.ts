import { batches } from '../collections';
import { InputError } from '../errors';
import type { SourceFile } from '../files/source';
import { MAX_BROWSER_BYTES } from '../limits';
import { isParquetFile, readParquetFooter } from '../tables/parquet-footer';
import { formatBytes } from '../words';

const DATA_FILE = /\.(parquet|parq|pq|jsonl?|ndjson|csv|tsv)(\.gz)?$/i;
/** JSON shrinks at least about this much under gzip. */
const GZIP_RATIO = 8;
const HIGHEST_LIKELY_RATIO = 50;
const GZIP_SIZE_BYTES = 4;
/** In a browser, each read waits on another process. */
const FILES_AT_ONCE = 16;

export function refuseTooLargeForBrowser(name: string, bytes: number): void {
  if (bytes <= MAX_BROWSER_BYTES) return;
  throw new InputError(
    `${name} holds about ${formatBytes(bytes)} of data, and a browser can hold ` +
      `${formatBytes(MAX_BROWSER_BYTES)}. The command line can: run \`waybill check\` on it, ` +
      'or `waybill grade`, `waybill diff` or `waybill export`.',
  );
}

/** From sizes and footers alone, so that a release which cannot fit is refused before it is loaded. */
export async function estimateDecodedBytes(files: readonly SourceFile[]): Promise<number> {
  const data = files.filter(({ path }) => DATA_FILE.test(path));
  let total = data.reduce((sum, { size }) => sum + size, 0);
  for (const some of batches(data, FILES_AT_ONCE)) {
    // In a zip, reaching a file's end means unpacking it.
    const readable = some.filter(
      ({ handle }) => total <= MAX_BROWSER_BYTES || handle !== undefined,
    );
    const growths = readable.map(
      async (file) => (await unpackedBytes(file).catch(() => 0)) - file.size,
    );
    for (const growth of await Promise.all(growths)) total += Math.max(0, growth);
  }
  return total;
}

async function unpackedBytes(file: SourceFile): Promise<number> {
  if (isParquetFile(file.path)) return (await readParquetFooter(file)).decodedBytes;
  if (!/\.gz$/i.test(file.path)) return file.size;
  // The size that ends a gzip file wraps round at 4 GB, and is rubbish where the file is cut short.
  const tail = await file.slice(file.size - GZIP_SIZE_BYTES, file.size);
  const stated = new DataView(tail.buffer, tail.byteOffset).getUint32(0, true);
  return Math.max(file.size * GZIP_RATIO, stated > file.size * HIGHEST_LIKELY_RATIO ? 0 : stated);
}
