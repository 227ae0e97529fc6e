import { createMultibyteEncoder } from '@exodus/bytes/multi-byte.js';
import { createSinglebyteEncoder } from '@exodus/bytes/single-byte.js';
import { utf16fromString } from '@exodus/bytes/utf16.js';
import type { Bytes } from '../bytes';

const MULTIBYTE = ['big5', 'euc-jp', 'euc-kr', 'gb18030', 'gbk', 'iso-2022-jp', 'shift_jis'];

/** Text in an encoding other than UTF-8. Undefined where that lacks one of its characters. */
export function encode(text: string, encoding: string): Bytes | undefined {
  try {
    if (encoding === 'utf-16le') return utf16fromString(text, 'uint8-le');
    if (encoding === 'utf-16be') return utf16fromString(text, 'uint8-be');
    const create = MULTIBYTE.includes(encoding) ? createMultibyteEncoder : createSinglebyteEncoder;
    return create(encoding)(text);
  } catch {
    return undefined;
  }
}
