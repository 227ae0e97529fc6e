import { type Bytes, concatBytes, utf8 } from '../bytes';

/** Bytes or text that break an OpenSSH encoding. The message is a clause, for the caller to frame. */
export class EncodingError extends Error {
  override readonly name: string = 'EncodingError';
}

// A leading BOM is kept, or two different names would read as the same one.
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export function wireUint32(value: number): Bytes {
  const bytes = new Uint8Array(4);
  new DataView(bytes.buffer).setUint32(0, value);
  return bytes;
}

/** Each value as an SSH `string` (RFC 4251, section 5): its length, then its bytes. */
export function wireStrings(...values: readonly (Uint8Array | string)[]): Bytes {
  return concatBytes(
    values.flatMap((value) => {
      const bytes = typeof value === 'string' ? utf8(value) : value;
      return [wireUint32(bytes.length), bytes];
    }),
  );
}

export class WireReader {
  private offset = 0;

  constructor(private readonly source: Bytes) {}

  raw(length: number): Bytes {
    if (length > this.source.length - this.offset) throw new EncodingError('it ends too early');
    this.offset += length;
    return this.source.slice(this.offset - length, this.offset);
  }

  uint32(): number {
    return new DataView(this.raw(4).buffer).getUint32(0);
  }

  bytes(): Bytes {
    return this.raw(this.uint32());
  }

  /** An `mpint` that is not negative, without its leading zeros. */
  unsigned(): Bytes {
    const bytes = this.bytes();
    if ((bytes[0] ?? 0) >= 0x80) throw new EncodingError('it holds a negative number');
    const start = bytes.findIndex((byte) => byte !== 0);
    return bytes.slice(start < 0 ? bytes.length : start);
  }

  text(): string {
    return decoder.decode(this.bytes());
  }

  rest(): Bytes {
    return this.raw(this.source.length - this.offset);
  }

  expectEnd(): void {
    if (this.offset < this.source.length) throw new EncodingError('it has bytes past its end');
  }
}
