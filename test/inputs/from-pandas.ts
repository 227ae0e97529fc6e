import { readFileSync } from 'node:fs';
import type { Bytes } from '../../lib/core/bytes';

/** One of the files that `written-by-pandas/write.py` wrote. */
export function fromPandas(name: string): Bytes {
  return new Uint8Array(
    readFileSync(new URL(`written-by-pandas/${name}.parquet`, import.meta.url)),
  );
}
