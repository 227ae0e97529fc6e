import type { SourceFile } from '../files/source';
import { loadTable, type TableData } from './load-table';
import { isParquetFile, readParquetFooter } from './parquet-footer';
import type { Warehouse } from './warehouse';

/** How many rows a preview is sure to hold. */
export const PREVIEW_ROWS = 200;
/** A smaller table loads whole in about the same time. So does one of many more files. */
const MIN_ROWS = 20_000;
const MAX_FILES = 32;

/**
 * A large Parquet table's columns and count, with only its first rows loaded. Undefined for any
 * other table: text must be read to its end before its types are known.
 */
export async function previewOf(
  warehouse: Warehouse,
  files: readonly SourceFile[],
): Promise<TableData | undefined> {
  if (files.length > MAX_FILES || !files.every(({ path }) => isParquetFile(path))) return undefined;
  return warehouse.load(['preview', warehouse.identify(files)], async (sql, sqlName) => {
    // A faulty file is reported when the whole table is loaded.
    const footers = await Promise.all(files.map(readParquetFooter)).catch(() => []);
    const rows = footers.reduce((total, footer) => total + footer.rows, 0);
    if (rows < MIN_ROWS || (footers[0]?.rows ?? 0) < PREVIEW_ROWS) return undefined;
    const data = await loadTable(sql, sqlName, files, [], { firstRows: PREVIEW_ROWS });
    return data.problems.length > 0 ? undefined : { ...data, rows };
  });
}
