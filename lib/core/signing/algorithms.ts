import type { Bytes } from '../bytes';
import { toBase64Url } from './base64';
import { ED25519, pointOf, type PublicKey } from './keys';
import { verifyWith } from './web-crypto';
import { EncodingError, WireReader } from './wire';

/** A signature as SSH frames it (RFC 4253, section 6.6). */
interface Framed {
  algorithm: string;
  blob: Bytes;
}

type Verify = (key: PublicKey, signature: Framed, data: Bytes) => Promise<boolean>;

const ED25519_BYTES = 64;
/** RFC 8332. OpenSSH takes no SHA-1 in a file's signature. */
const RSA_HASHES = new Map([
  ['rsa-sha2-256', 'SHA-256'],
  ['rsa-sha2-512', 'SHA-512'],
]);
/** OpenSSH's own floor. */
const MIN_RSA_BYTES = 1024 / 8;

const VERIFIERS = new Map<string, Verify>([
  [ED25519, verifyEd25519],
  ['ssh-rsa', verifyRsa],
  // RFC 5656, section 6.2.1: the curve decides the hash.
  ['ecdsa-sha2-nistp256', ecdsaVerifier(256, 'SHA-256')],
  ['ecdsa-sha2-nistp384', ecdsaVerifier(384, 'SHA-384')],
  ['ecdsa-sha2-nistp521', ecdsaVerifier(521, 'SHA-512')],
]);

/** Whether `key` signed `data`. Undefined for a type of key that Waybill cannot check. */
export async function isSignedBy(
  key: PublicKey,
  signature: Bytes,
  data: Bytes,
): Promise<boolean | undefined> {
  const verify = VERIFIERS.get(key.type);
  if (!verify) return undefined;
  const reader = new WireReader(signature);
  const framed = { algorithm: reader.text(), blob: reader.bytes() };
  reader.expectEnd();
  return verify(key, framed, data);
}

function verifyEd25519(key: PublicKey, { algorithm, blob }: Framed, data: Bytes): Promise<boolean> {
  if (algorithm !== ED25519 || blob.length !== ED25519_BYTES)
    throw new EncodingError('it does not hold an Ed25519 signature');
  return verifyWith(pointOf(key), { name: 'Ed25519' }, blob, data);
}

function verifyRsa(key: PublicKey, { algorithm, blob }: Framed, data: Bytes): Promise<boolean> {
  const hash = RSA_HASHES.get(algorithm);
  if (!hash) throw new EncodingError('it does not hold an RSA signature with SHA-2');
  const reader = afterType(key);
  const [exponent, modulus] = [reader.unsigned(), reader.unsigned()];
  reader.expectEnd();
  if (modulus.length < MIN_RSA_BYTES) throw new EncodingError('its RSA key is too short');
  const jwk = { kty: 'RSA', e: toBase64Url(exponent), n: toBase64Url(modulus) };
  return verifyWith(jwk, { name: 'RSASSA-PKCS1-v1_5', hash }, joined([blob], modulus.length), data);
}

function ecdsaVerifier(bits: number, hash: string): Verify {
  return (key, { algorithm, blob }, data) => {
    const keyReader = afterType(key);
    if (algorithm !== key.type || keyReader.text() !== `nistp${bits}`)
      throw new EncodingError('its key and its signature name different curves');
    const point = keyReader.bytes();
    keyReader.expectEnd();
    const reader = new WireReader(blob);
    const pair = joined([reader.unsigned(), reader.unsigned()], Math.ceil(bits / 8));
    reader.expectEnd();
    return verifyWith(point, { name: 'ECDSA', namedCurve: `P-${bits}`, hash }, pair, data);
  };
}

function afterType({ blob }: PublicKey): WireReader {
  const reader = new WireReader(blob);
  reader.text();
  return reader;
}

/** SSH drops a number's leading zeros, and WebCrypto wants each at its full width. */
function joined(numbers: readonly Bytes[], width: number): Bytes {
  const bytes = new Uint8Array(numbers.length * width);
  numbers.forEach((number, index) => {
    if (number.length > width) throw new EncodingError('its signature is too long for its key');
    bytes.set(number, (index + 1) * width - number.length);
  });
  return bytes;
}
