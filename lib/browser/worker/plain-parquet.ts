import { parquetMetadata, type FileMetaData } from 'hyparquet';
import type { Bytes } from '@/lib/core/bytes';
import { plainFooter } from '@/lib/core/tables/plain-footer';

/** A Parquet file ends with its footer's length and the magic number, four bytes each. */
const TAIL_BYTES = 8;
const ARROW_SCHEMA_KEY = 'ARROW:schema';
const UNDERSCORE = 0x5f;

export interface PlainParquet {
  blob: Blob;
  hasHalfFloats: boolean;
}

/** The same pages, under a footer that the decoder reads as native DuckDB reads the original. */
export async function withPlainFooter(file: Blob): Promise<PlainParquet> {
  const tail = await file.slice(-TAIL_BYTES).arrayBuffer();
  const start = file.size - TAIL_BYTES - new DataView(tail).getUint32(0, true);
  const footer = new Uint8Array(await file.slice(start).arrayBuffer());
  const metadata = parquetMetadata(footer.buffer, { geoparquet: false });
  const plain = isFaulty(metadata) ? plainFooter(metadata) : withoutArrowSchema(footer, metadata);
  return {
    blob: new Blob([file.slice(0, start), plain]),
    hasHalfFloats: metadata.schema.some((element) => element.logical_type?.type === 'FLOAT16'),
  };
}

/** The decoder would prefer the writer's own types (categories, durations) to Parquet's. */
function withoutArrowSchema(footer: Bytes, metadata: FileMetaData): Bytes {
  if (!metadata.key_value_metadata?.some(({ key }) => key === ARROW_SCHEMA_KEY)) return footer;
  const keyAt = new TextDecoder('latin1').decode(footer).lastIndexOf(ARROW_SCHEMA_KEY);
  return footer.with(keyAt, UNDERSCORE);
}

function rowsOf({ row_groups: groups }: FileMetaData): bigint {
  return groups.reduce((total, group) => total + group.num_rows, 0n);
}

/** Some writers leave the total of rows at zero, an empty list untyped, or zero for no dictionary. */
function isFaulty(metadata: FileMetaData): boolean {
  const chunks = metadata.row_groups.flatMap((group) => group.columns);
  return (
    chunks.length === 0 ||
    metadata.num_rows !== rowsOf(metadata) ||
    chunks.some((chunk) => chunk.meta_data?.dictionary_page_offset === 0n)
  );
}
