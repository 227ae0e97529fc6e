import { create } from 'zustand';
import { InputError, messageOf } from '@/lib/core/errors';
import {
  fingerprint,
  keyFromSeed,
  SEED_BYTES,
  type PublicKey,
  type SigningKey,
} from '@/lib/core/signing/keys';
import { LockedKeyError, parsePrivateKey } from '@/lib/core/signing/private-key';
import { readPickedText } from './files';

export interface HeldKey {
  publicKey: PublicKey;
  fingerprint: string;
  /** Absent for a key with a passphrase, which only `ssh-keygen` can sign with. */
  signing: SigningKey | undefined;
  /** The file that it was loaded from. A key created here has none. */
  fileName: string | null;
}

export const DEFAULT_IDENTITY = 'publisher@example.com';

/** Held in memory only, and gone when the page closes. */
export const useSigningKey = create<{ key: HeldKey | null; identity: string }>(() => ({
  key: null,
  identity: '',
}));

async function hold(
  publicKey: PublicKey,
  signing: SigningKey | undefined,
  fileName: string | null,
): Promise<void> {
  const key = { publicKey, signing, fileName, fingerprint: await fingerprint(publicKey) };
  const comment = /^[\w.+-]+@[\w.-]+$/.test(signing?.comment ?? '') ? signing?.comment : undefined;
  useSigningKey.setState(({ identity }) => ({ key, identity: identity || (comment ?? '') }));
}

export async function createKey(): Promise<void> {
  const key = await keyFromSeed(crypto.getRandomValues(new Uint8Array(SEED_BYTES)), 'waybill');
  await hold(key.publicKey, key, null);
}

export async function loadKey(file: File): Promise<void> {
  const text = await readPickedText(file);
  try {
    const key = await parsePrivateKey(text);
    await hold(key.publicKey, key, file.name);
  } catch (error) {
    if (!(error instanceof LockedKeyError))
      throw new InputError(`${file.name}: ${messageOf(error)}`);
    await hold(error.publicKey, undefined, file.name);
  }
}

export function forgetKey(): void {
  useSigningKey.setState({ key: null });
}
