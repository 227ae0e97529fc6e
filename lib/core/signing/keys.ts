import type { Bytes } from '../bytes';
import { toBase64 } from './base64';
import { derivePoint, digest, sealSeed } from './web-crypto';
import { EncodingError, WireReader, wireStrings } from './wire';

export const ED25519 = 'ssh-ed25519';
export const SEED_BYTES = 32;
const POINT_BYTES = 32;

/** The names of OpenSSH's key types, with their security-key and certificate forms. */
const KEY_TYPE =
  /^(?:sk-)?(?:ssh-(?:ed25519|rsa|dss)|ecdsa-sha2-nistp\d{3})(?:-cert-v01)?(?:@openssh\.com)?$/;

export interface PublicKey {
  type: string;
  /** The whole key in SSH wire form, its type included. */
  blob: Bytes;
}

export interface SigningKey {
  publicKey: PublicKey;
  comment: string;
  seed: Bytes;
}

/** A key that signs, but whose secret no script can read back. Only this form is ever stored. */
export interface StorableKey {
  publicKey: PublicKey;
  sealed: CryptoKey;
}

export type Signer = SigningKey | StorableKey;

export async function sealKey({ publicKey, seed }: SigningKey): Promise<StorableKey> {
  return { publicKey, sealed: await sealSeed(seed) };
}

/** `seed` is the secret: 32 bytes from a cryptographic random source. */
export async function keyFromSeed(seed: Bytes, comment: string): Promise<SigningKey> {
  if (seed.length !== SEED_BYTES) {
    throw new RangeError(`An Ed25519 seed has ${SEED_BYTES} bytes, not ${seed.length}.`);
  }
  const ownSeed = Uint8Array.from(seed);
  const blob = wireStrings(ED25519, await derivePoint(ownSeed));
  return { publicKey: { type: ED25519, blob }, comment, seed: ownSeed };
}

export function publicKeyText(key: PublicKey): string {
  return `${key.type} ${toBase64(key.blob)}`;
}

/** As `ssh-keygen -l` prints it. */
export async function fingerprint(key: PublicKey): Promise<string> {
  const hash = await digest('SHA-256', key.blob);
  return `SHA256:${toBase64(hash).replaceAll('=', '')}`;
}

export function isKeyType(name: string): boolean {
  return KEY_TYPE.test(name);
}

/** Other types than Ed25519 are read only far enough to name them. */
export function publicKeyFromBlob(blob: Bytes): PublicKey {
  const type = new WireReader(blob).text();
  if (!isKeyType(type)) throw new EncodingError('its key type is unknown');
  const key = { type, blob };
  if (type === ED25519) pointOf(key);
  return key;
}

/** The 32 bytes of an Ed25519 key, without their framing. */
export function pointOf(key: PublicKey): Bytes {
  const reader = new WireReader(key.blob);
  reader.text();
  const point = reader.bytes();
  reader.expectEnd();
  if (point.length !== POINT_BYTES) throw new EncodingError('its key has the wrong length');
  return point;
}

/** A key type in the words that its owner knows it by, with an article. */
export function describeKeyType(type: string): string {
  if (type.includes('-cert-')) return 'an SSH certificate';
  if (type.startsWith('sk-')) return 'a hardware security key';
  if (type.startsWith('ecdsa-')) return 'an ECDSA key';
  if (type === 'ssh-rsa') return 'an RSA key';
  if (type === 'ssh-dss') return 'a DSA key';
  return `a key of type ${type}`;
}
