import { parquetMetadata, type ColumnChunk, type FileMetaData } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import type { Bytes } from '@/lib/core/bytes';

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
  const plain = isFaulty(metadata)
    ? [mendedFooter(metadata), tail.slice(TAIL_BYTES / 2)]
    : [withoutArrowSchema(footer, metadata)];
  return {
    blob: new Blob([file.slice(0, start), ...plain]),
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

/** Some writers leave the total of rows at zero, or write zero for a dictionary that is absent. */
function isFaulty(metadata: FileMetaData): boolean {
  const chunks = metadata.row_groups.flatMap((group) => group.columns);
  return (
    metadata.num_rows !== rowsOf(metadata) ||
    chunks.some((chunk) => chunk.meta_data?.dictionary_page_offset === 0n)
  );
}

function mendedFooter(metadata: FileMetaData): ArrayBuffer {
  const mended: FileMetaData = {
    ...metadata,
    // The writer garbles an integer's logical type, which its converted type repeats.
    schema: metadata.schema.map((element) =>
      element.logical_type?.type === 'INTEGER' ? { ...element, logical_type: undefined } : element,
    ),
    key_value_metadata: undefined,
    num_rows: rowsOf(metadata),
    row_groups: metadata.row_groups.map((group) => ({
      ...group,
      columns: group.columns.map(mendedChunk),
    })),
  };
  const writer = new ByteWriter();
  // The writer takes its types from an older hyparquet.
  writeMetadata(writer, mended as Parameters<typeof writeMetadata>[1]);
  return writer.getBuffer();
}

function mendedChunk({ file_offset: offset, meta_data: chunk }: ColumnChunk): ColumnChunk {
  return {
    file_offset: offset,
    meta_data: chunk && {
      type: chunk.type,
      encodings: chunk.encodings,
      path_in_schema: chunk.path_in_schema,
      codec: chunk.codec,
      num_values: chunk.num_values,
      total_uncompressed_size: chunk.total_uncompressed_size,
      total_compressed_size: chunk.total_compressed_size,
      data_page_offset: chunk.data_page_offset,
      dictionary_page_offset: chunk.dictionary_page_offset || undefined,
    },
  };
}
