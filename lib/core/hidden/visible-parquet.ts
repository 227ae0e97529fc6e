import {
  parquetSchema,
  type ColumnChunk,
  type FileMetaData,
  type RowGroup,
  type SchemaElement,
  type SchemaTree,
} from 'hyparquet';
import type { Bytes } from '../bytes';
import { InputError } from '../errors';
import type { SourceFile } from '../files/source';
import { durationMetadata, durationsOf } from '../tables/parquet-durations';
import { readParquetMetadata } from '../tables/parquet-footer';
import { leavesOf } from '../tables/parquet-types';
import { PARQUET_MAGIC, plainFooter } from '../tables/plain-footer';
import type { TablePart } from './table-part';

// Parquet stores each column apart. The visible ones are copied without being decoded, so their
// values stay exact in any type and codec, and every host writes the same bytes. The footer is built
// anew from what a reader needs: statistics, indexes and the writer's own metadata are left behind.

const COPY_BYTES = 4 * 1024 * 1024;

interface Range {
  start: number;
  end: number;
}

export async function parquetPart(file: SourceFile): Promise<TablePart> {
  const metadata = await readParquetMetadata(file);
  const rows = metadata.row_groups.reduce((sum, group) => sum + group.num_rows, 0n);
  return {
    columns: parquetSchema(metadata).children.map(({ element }) => element.name),
    isEmpty: rows === 0n,
    without: (hidden) => {
      const { ranges, footer } = project(metadata, hidden);
      const copied = ranges.reduce((sum, { start, end }) => sum + end - start, 0);
      return {
        path: file.path,
        size: PARQUET_MAGIC.length + copied + footer.length,
        chunks: () => copyRanges(file, ranges, footer),
        rows: () => Promise.resolve(Number(rows)),
      };
    },
  };
}

function project(
  metadata: FileMetaData,
  hidden: ReadonlySet<string>,
): { ranges: Range[]; footer: Bytes } {
  refuseOverlap(metadata);
  const root = parquetSchema(metadata);
  const visible = root.children.filter(({ element }) => !hidden.has(element.name));
  // A group lists its chunks in the order of the schema's leaves.
  const isKept = root.children.flatMap((column) =>
    elementsOf(column)
      .filter(({ num_children: children }) => !children)
      .map(() => visible.includes(column)),
  );

  const ranges: Range[] = [];
  let offset = PARQUET_MAGIC.length;
  const groups = metadata.row_groups.map((group): RowGroup => {
    if (group.columns.length !== isKept.length)
      throw new InputError('its footer and its schema disagree');
    const columns = group.columns
      .filter((_chunk, index) => isKept[index])
      .map((chunk) => {
        const range = rangeOf(chunk);
        const moved = movedChunk(chunk, BigInt(offset - range.start));
        ranges.push(range);
        offset += range.end - range.start;
        return moved;
      });
    return { ...group, columns };
  });

  const schema = [{ name: 'schema', num_children: visible.length }, ...visible.flatMap(elementsOf)];
  const stated = durationMetadata(visible.flatMap(leavesOf), durationsOf(metadata));
  return { ranges, footer: plainFooter({ ...metadata, schema, row_groups: groups }, stated) };
}

function elementsOf({ element, children }: SchemaTree): SchemaElement[] {
  return [element, ...children.flatMap(elementsOf)];
}

function rangeOf({
  meta_data: chunk,
  file_path: elsewhere,
  crypto_metadata: key,
}: ColumnChunk): Range {
  if (!chunk || key) throw new InputError('it has encrypted columns');
  if (elsewhere) throw new InputError('it keeps columns in another file');
  // Some writers give 0 for a page that is absent.
  const offsets = [chunk.dictionary_page_offset, chunk.data_page_offset].map(Number);
  const start = Math.min(...offsets.filter((offset) => offset > 0));
  if (start === Infinity) return { start: 0, end: 0 };
  return { start, end: start + Number(chunk.total_compressed_size) };
}

/** Where a footer's lengths are wrong, a copy could take in the bytes of a hidden neighbour. */
function refuseOverlap({ row_groups: groups }: FileMetaData): void {
  const ranges = groups.flatMap(({ columns }) => columns.map(rangeOf));
  let reached = 0;
  for (const { start, end } of ranges.sort((left, right) => left.start - right.start)) {
    if (start < reached) throw new InputError('its footer lets two columns overlap');
    reached = end;
  }
}

function movedChunk({ meta_data: chunk }: ColumnChunk, shift: bigint): ColumnChunk {
  const moved = (offset: bigint | undefined): bigint | undefined =>
    offset ? offset + shift : undefined;
  return {
    file_offset: 0n,
    meta_data: chunk && {
      ...chunk,
      data_page_offset: moved(chunk.data_page_offset) ?? 0n,
      dictionary_page_offset: moved(chunk.dictionary_page_offset),
    },
  };
}

async function* copyRanges(
  file: SourceFile,
  ranges: readonly Range[],
  footer: Bytes,
): AsyncGenerator<Bytes> {
  yield PARQUET_MAGIC.slice();
  for (const { start, end } of ranges) {
    if (end > file.size) throw new InputError('it is cut short');
    for (let at = start; at < end; at += COPY_BYTES)
      yield await file.slice(at, Math.min(end, at + COPY_BYTES));
  }
  yield footer.slice();
}
