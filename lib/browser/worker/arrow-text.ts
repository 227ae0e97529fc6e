import { makeData, Table, tableToIPC, Utf8, Vector, type Data } from 'apache-arrow';
import type { Cell } from '@/lib/core/sql/connection';

/** UTF-8 takes at most this many bytes for one UTF-16 unit. */
const WORST_CASE_BYTES = 3;
const encoder = new TextEncoder();

/** Rows of text as an Arrow stream. Arrow's own builders are slower, and need `eval`. */
export function textRowsToArrow(rows: readonly Cell[][]): Uint8Array {
  const columns = (rows[0] ?? []).map(
    (_, index) => [`c${index}`, new Vector([textColumn(rows, index)])] as const,
  );
  return tableToIPC(new Table(Object.fromEntries(columns)), 'stream');
}

function textColumn(rows: readonly Cell[][], column: number): Data<Utf8> {
  const units = rows.reduce((total, row) => total + (row[column]?.length ?? 0), 0);
  const data = new Uint8Array(units * WORST_CASE_BYTES);
  const valueOffsets = new Int32Array(rows.length + 1);
  const nullBitmap = new Uint8Array(Math.ceil(rows.length / 64) * 8);
  let offset = 0;
  let nullCount = 0;
  rows.forEach((row, index) => {
    const cell = row[column] ?? null;
    if (cell === null) {
      nullCount += 1;
    } else {
      offset += encoder.encodeInto(cell, data.subarray(offset)).written;
      nullBitmap[index >> 3] = (nullBitmap[index >> 3] ?? 0) | (1 << (index & 7));
    }
    valueOffsets[index + 1] = offset;
  });
  return makeData({
    type: new Utf8(),
    length: rows.length,
    nullCount,
    nullBitmap,
    valueOffsets,
    data,
  });
}
