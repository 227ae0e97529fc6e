import { type Bytes, concatBytes } from '../bytes';
import { InputError } from '../errors';
import { fromBase64Url } from './base64';

const ALGORITHM = 'Ed25519';

// WebCrypto imports no bare seed. This PKCS #8 header (RFC 8410) makes one a whole private key.
const PKCS8_HEADER = Uint8Array.from([
  0x30, 0x2e, 0x02, 0x01, 0x00, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, 0x70, 0x04, 0x22, 0x04, 0x20,
]);

const UNAVAILABLE =
  'Signatures need WebCrypto with Ed25519, which is not available here. ' +
  'The page needs HTTPS or localhost, and a current browser.';

export function digest(algorithm: 'SHA-256' | 'SHA-512', message: Bytes): Promise<Bytes> {
  return withSubtle(async (subtle) => new Uint8Array(await subtle.digest(algorithm, message)));
}

/** The 32 public bytes that belong to a seed. */
export function derivePoint(seed: Bytes): Promise<Bytes> {
  return withSubtle(async (subtle) => {
    // Only the JWK form of a private key shows its public half.
    const { x } = await subtle.exportKey('jwk', await importSeed(subtle, seed, true));
    if (x === undefined) throw new InputError(UNAVAILABLE);
    return fromBase64Url(x);
  });
}

export function sealSeed(seed: Bytes): Promise<CryptoKey> {
  return withSubtle((subtle) => importSeed(subtle, seed, false));
}

export function signEd25519(secret: Bytes | CryptoKey, message: Bytes): Promise<Bytes> {
  return withSubtle(async (subtle) => {
    const key = secret instanceof Uint8Array ? await importSeed(subtle, secret, false) : secret;
    return new Uint8Array(await subtle.sign(ALGORITHM, key, message));
  });
}

/** `publicKey` is a curve's point, or a JSON Web Key. */
export function verifyWith(
  publicKey: Bytes | { kty: string },
  algorithm: { name: string; hash?: string; namedCurve?: string },
  signature: Bytes,
  message: Bytes,
): Promise<boolean> {
  return withSubtle(async (subtle) => {
    try {
      const key = await (publicKey instanceof Uint8Array
        ? subtle.importKey('raw', publicKey, algorithm, false, ['verify'])
        : subtle.importKey('jwk', publicKey, algorithm, false, ['verify']));
      return await subtle.verify(algorithm, key, signature, message);
    } catch (error) {
      // Some engines refuse a point that is not on the curve, where others answer false.
      if (isNamed(error, 'DataError')) return false;
      throw error;
    }
  });
}

function importSeed(subtle: SubtleCrypto, seed: Bytes, extractable: boolean): Promise<CryptoKey> {
  const pkcs8 = concatBytes([PKCS8_HEADER, seed]);
  return subtle.importKey('pkcs8', pkcs8, ALGORITHM, extractable, ['sign']);
}

/** The types promise it, but a page outside a secure context has none. */
export function findSubtle(): SubtleCrypto | undefined {
  return (globalThis as { crypto?: Partial<Crypto> }).crypto?.subtle;
}

async function withSubtle<T>(work: (subtle: SubtleCrypto) => Promise<T>): Promise<T> {
  const subtle = findSubtle();
  if (subtle === undefined) throw new InputError(UNAVAILABLE);
  try {
    return await work(subtle);
  } catch (error) {
    if (isNamed(error, 'NotSupportedError')) throw new InputError(UNAVAILABLE, { cause: error });
    throw error;
  }
}

function isNamed(error: unknown, name: string): boolean {
  return error instanceof Error && error.name === name;
}
