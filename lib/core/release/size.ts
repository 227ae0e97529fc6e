import { InputError } from '../errors';
import type { SourceFile } from '../files/source';
import { MAX_BROWSER_BYTES } from '../limits';
import { isParquetFile, readParquetFooter } from '../tables/parquet-footer';
import { formatBytes } from '../words';

/** JSON usually shrinks about this much under gzip. */
const GZIP_RATIO = 8;

export function refuseTooLargeForBrowser(name: string, bytes: number): void {
  if (bytes <= MAX_BROWSER_BYTES) return;
  throw new InputError(
    `${name} holds about ${formatBytes(bytes)} of data, and a browser can hold ` +
      `${formatBytes(MAX_BROWSER_BYTES)}. Use the command line for it: see \`waybill --help\`.`,
  );
}

/** From sizes and footers alone, so that a release which cannot fit is refused before it is loaded. */
export async function estimateDecodedBytes(files: readonly SourceFile[]): Promise<number> {
  let total = 0;
  for (const file of files) {
    if (isParquetFile(file.path) && total + file.size <= MAX_BROWSER_BYTES) {
      const footer = await readParquetFooter(file).catch(() => undefined);
      total += Math.max(file.size, footer?.decodedBytes ?? 0);
    } else if (/\.(parquet|jsonl?|ndjson|csv|tsv)(\.gz)?$/i.test(file.path)) {
      total += file.size * (/\.gz$/i.test(file.path) ? GZIP_RATIO : 1);
    }
  }
  return total;
}
