import { utf8 } from '../../bytes';

const BITS = 17;
const BACKSLASH = 0x5c;
const LETTER_U = 0x75;
const ESCAPE_DIGITS = 4;
const ZERO = 0x30;

/**
 * Which runs of digits some JSON text may hold, in 16 kB. Nearly every key has one, so a search for
 * a key can pass over most pages without reading them again.
 */
export class DigitFilter {
  private readonly bits = new Int32Array(2 ** BITS / 32);

  constructor(json: Uint8Array) {
    const { bits } = this;
    let hash = 0;
    for (let at = 0; at <= json.length; at += 1) {
      const byte = at < json.length ? (json[at] ?? 0) : 0;
      if (byte >= ZERO && byte <= ZERO + 9) {
        hash = Math.imul(hash + byte, 0x9e3779b1) || 1;
        continue;
      }
      if (hash !== 0) {
        const bit = hash >>> (32 - BITS);
        bits[bit >> 5] = (bits[bit >> 5] ?? 0) | (1 << bit);
        hash = 0;
      }
      // The digits of an escape are no part of the text.
      if (byte === BACKSLASH) at += json[at + 1] === LETTER_U ? 1 + ESCAPE_DIGITS : 1;
    }
  }

  static ofText(text: string): DigitFilter {
    return new DigitFilter(utf8(JSON.stringify(text)));
  }

  /** False only where the other text has a run of digits that this one lacks. */
  mayHold(other: DigitFilter): boolean {
    return other.bits.every((word, at) => (word & ~(this.bits[at] ?? 0)) === 0);
  }
}
