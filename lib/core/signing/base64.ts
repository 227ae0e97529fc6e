import type { Bytes } from '../bytes';
import { EncodingError } from './wire';

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

/** Accepts only the one spelling that `toBase64` gives. */
export function fromBase64(text: string): Bytes {
  const binary = tryDecode(text);
  // `atob` forgives missing padding and stray bits in the last character. OpenSSH does not.
  if (binary === undefined || btoa(binary) !== text) {
    throw new EncodingError('it is not valid base64');
  }
  return Uint8Array.from(binary, (character) => character.charCodeAt(0));
}

/** The unpadded, URL-safe spelling that JSON Web Keys use. */
export function toBase64Url(bytes: Uint8Array): string {
  return toBase64(bytes).replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

export function fromBase64Url(text: string): Bytes {
  const standard = text.replaceAll('-', '+').replaceAll('_', '/');
  return fromBase64(standard.padEnd(Math.ceil(standard.length / 4) * 4, '='));
}

function tryDecode(text: string): string | undefined {
  try {
    return atob(text);
  } catch {
    return undefined;
  }
}
