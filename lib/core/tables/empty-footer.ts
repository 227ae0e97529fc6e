import type { Bytes } from '../bytes';

/** In Thrift's compact form: `num_rows` is 0, and `row_groups` is an empty list of no type. */
const UNTYPED_ROW_GROUPS = '\x16\x00\x19\x00';
const LIST_OF_STRUCTS = 0x0c;

/**
 * hyparquet-writer leaves an empty list without a type, which the Arrow project's readers refuse.
 * `bytes` ends with the footer of a file that has no row groups.
 */
export function withTypedRowGroups(bytes: Bytes): Bytes {
  const start = new TextDecoder('latin1').decode(bytes).lastIndexOf(UNTYPED_ROW_GROUPS);
  return start < 0 ? bytes : bytes.with(start + UNTYPED_ROW_GROUPS.length - 1, LIST_OF_STRUCTS);
}
