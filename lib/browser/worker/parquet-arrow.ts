import initParquet, { ParquetFile } from 'parquet-wasm/esm';
import { readAll, type SourceFile } from '@/lib/core/files/source';
import type { ParquetPlan } from '@/lib/core/sql/connection';

const BATCH_ROWS = 65_536;

/** A Parquet file as Arrow streams, one row group at a time so that memory stays flat. */
export async function* parquetAsArrow(
  file: SourceFile,
  plan: ParquetPlan,
  wasmUrl: string,
): AsyncGenerator<Uint8Array> {
  await initParquet({ module_or_path: wasmUrl });
  const blob = file.handle instanceof Blob ? file.handle : new Blob([await readAll(file)]);
  const parquet = await unlessPanicked(ParquetFile.fromFile(blob));
  try {
    const groups = plan.rowGroups.flatMap((rows, index) => (rows > 0 ? [index] : []));
    if (groups.length === 0) yield parquet.schema().intoIPCStream();
    for (const group of groups) {
      const table = await unlessPanicked(
        parquet.read({ rowGroups: [group], batchSize: BATCH_ROWS }),
      );
      yield table.intoIPCStream();
    }
  } finally {
    parquet.free();
  }
}

/** A panic in the decoder surfaces as an uncaught error, and leaves its promise pending for ever. */
function unlessPanicked<T>(work: Promise<T>): Promise<T> {
  return new Promise<T>((resolve, reject) => {
    const onPanic = (event: Event): void => {
      event.preventDefault();
      reject(new Error('the Parquet decoder gave up on it'));
    };
    self.addEventListener('error', onPanic);
    work.then(resolve, reject).finally(() => self.removeEventListener('error', onPanic));
  });
}
