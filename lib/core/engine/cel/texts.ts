// CEL counts and orders texts by code point. The library does so by UTF-16 unit, as JavaScript does.

const WHITE_SPACE = /\p{White_Space}/u;

export function compareTexts(left: string, right: string): number {
  let at = 0;
  while (at < left.length && left.charCodeAt(at) === right.charCodeAt(at)) at += 1;
  return (left.codePointAt(at) ?? -1) - (right.codePointAt(at) ?? -1);
}

/** The offset in UTF-16 units of the code point at an index, or of the text's end. */
function offsetOf(text: string, index: number): number {
  const points = Array.from(text);
  if (index < 0 || index > points.length) throw new Error(`the index ${index} is out of range`);
  return points.slice(0, index).join('').length;
}

function indexAt(text: string, offset: number): bigint {
  return BigInt(offset < 0 ? -1 : Array.from(text.slice(0, offset)).length);
}

export function substring(text: string, start: number, end?: number): string {
  if (end !== undefined && end < start) throw new Error(`the index ${end} is before ${start}`);
  return text.slice(offsetOf(text, start), end === undefined ? end : offsetOf(text, end));
}

export function indexOf(text: string, part: string, from = 0): bigint {
  return indexAt(text, text.indexOf(part, offsetOf(text, from)));
}

export function lastIndexOf(text: string, part: string, from?: number): bigint {
  return indexAt(text, text.lastIndexOf(part, from === undefined ? from : offsetOf(text, from)));
}

export function split(text: string, separator: string, most = -1): string[] {
  if (most === 0) return [];
  const parts = separator === '' ? Array.from(text) : text.split(separator);
  if (most < 0 || parts.length <= most) return parts;
  return [...parts.slice(0, most - 1), parts.slice(most - 1).join(separator)];
}

export function lowerAscii(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

export function upperAscii(text: string): string {
  return text.replace(/[a-z]+/g, (letters) => letters.toUpperCase());
}

/** Unlike JavaScript's, this takes U+0085 and leaves U+FEFF. */
export function trim(text: string): string {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.test(text.charAt(start))) start += 1;
  while (start < end && WHITE_SPACE.test(text.charAt(end - 1))) end -= 1;
  return text.slice(start, end);
}

export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw new Error('the bytes are not UTF-8');
  }
}
