import type { ColumnChunk, ConvertedType, FileMetaData, KeyValue, SchemaElement } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { writeMetadata } from 'hyparquet-writer/src/metadata.js';
import { utf8, type Bytes } from '../bytes';
import { withTypedRowGroups } from './empty-footer';

export const PARQUET_MAGIC = utf8('PAR1');

/** The end of a Parquet file, with only what a reader needs: no statistics, indexes or writer's metadata. */
export function plainFooter(
  { version, created_by, schema, row_groups: groups }: FileMetaData,
  stated?: KeyValue[],
): Bytes {
  const metadata: FileMetaData = {
    version,
    // Readers go by this name to work around the faults of old writers.
    created_by,
    schema: schema.map(withPlainInteger),
    num_rows: groups.reduce((sum, group) => sum + group.num_rows, 0n),
    row_groups: groups.map(({ columns, num_rows }) => ({
      columns: columns.map(plainChunk),
      num_rows,
      total_byte_size: columns.reduce(
        (sum, { meta_data: chunk }) => sum + (chunk?.total_uncompressed_size ?? 0n),
        0n,
      ),
    })),
    key_value_metadata: stated,
    metadata_length: 0,
  };
  const writer = new ByteWriter();
  // The writer takes its types from an older hyparquet.
  writeMetadata(writer, metadata as Parameters<typeof writeMetadata>[1]);
  writer.appendBytes(PARQUET_MAGIC);
  const bytes = new Uint8Array(writer.getBuffer());
  return groups.length === 0 ? withTypedRowGroups(bytes) : bytes;
}

/** The writer gives an integer's width the wrong Thrift type. The older annotation says the same. */
function withPlainInteger(element: SchemaElement): SchemaElement {
  const { logical_type: logical } = element;
  if (logical?.type !== 'INTEGER') return element;
  const annotation = `${logical.isSigned ? 'INT' : 'UINT'}_${logical.bitWidth}` as ConvertedType;
  return { ...element, logical_type: undefined, converted_type: annotation };
}

function plainChunk({ meta_data: chunk }: ColumnChunk): ColumnChunk {
  return {
    file_offset: 0n,
    meta_data: chunk && {
      type: chunk.type,
      // An empty list would be written without a type.
      encodings: chunk.encodings.length > 0 ? chunk.encodings : ['PLAIN'],
      path_in_schema: chunk.path_in_schema,
      codec: chunk.codec,
      num_values: chunk.num_values,
      total_uncompressed_size: chunk.total_uncompressed_size,
      total_compressed_size: chunk.total_compressed_size,
      data_page_offset: chunk.data_page_offset,
      // Some writers give 0 for a dictionary that is absent.
      dictionary_page_offset: chunk.dictionary_page_offset || undefined,
    },
  };
}
