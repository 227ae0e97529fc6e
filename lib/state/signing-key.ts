import { create } from 'zustand';
import { explainStorageError } from '@/lib/browser/storage/errors';
import { removeKey, storedKey, storeKey } from '@/lib/browser/storage/keys';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';
import { InputError, messageOf } from '@/lib/core/errors';
import {
  fingerprint,
  keyFromSeed,
  sealKey,
  SEED_BYTES,
  type Signer,
  type PublicKey,
  type SigningKey,
} from '@/lib/core/signing/keys';
import { formatPrivateKey, LockedKeyError, parsePrivateKey } from '@/lib/core/signing/private-key';
import { download, readPickedText } from './files';

export interface HeldKey {
  publicKey: PublicKey;
  fingerprint: string;
  /** Absent for a key with a passphrase, which only `ssh-keygen` can sign with. */
  signing: Signer | undefined;
  /** The user asked for it to be kept in this browser. */
  isRemembered: boolean;
  /** The file that it was loaded from. A key created here has none. */
  fileName: string | null;
  /** In this tab, the user has loaded or downloaded its private key file. */
  hasFile: boolean;
}

export const DEFAULT_IDENTITY = 'publisher@example.com';

/** Held in memory, and gone when the page closes unless the user has it remembered. */
export const useSigningKey = create<{ key: HeldKey | null; identity: string }>(() => ({
  key: null,
  identity: '',
}));

/** Closing the tab would destroy the key. */
export function isOnlyInMemory({ hasFile, isRemembered }: HeldKey): boolean {
  return !hasFile && !isRemembered;
}

function askBeforeLeaving(event: Event): void {
  event.preventDefault();
}

useSigningKey.subscribe(({ key }) => {
  if (key && isOnlyInMemory(key)) addEventListener('beforeunload', askBeforeLeaving);
  else removeEventListener('beforeunload', askBeforeLeaving);
});

/** The buyer's `allowed_signers` pairs a name with a key, so the name is kept for as long as it may return. */
export function nameSigner(identity: string): void {
  const { key } = useSigningKey.getState();
  if (key) writeLocal(`signer.${key.fingerprint}`, identity);
  useSigningKey.setState({ identity });
}

function signerOf(key: HeldKey): string | null {
  return readLocal(`signer.${key.fingerprint}`);
}

async function hold(
  publicKey: PublicKey,
  signing: SigningKey | undefined,
  fileName: string | null,
): Promise<void> {
  const key = {
    publicKey,
    signing,
    fileName,
    hasFile: fileName !== null,
    isRemembered: false,
    fingerprint: await fingerprint(publicKey),
  };
  const comment = /^[\w.+-]+@[\w.-]+$/.test(signing?.comment ?? '') ? signing?.comment : undefined;
  const { key: other, identity } = useSigningKey.getState();
  // After a double click on Create, or once the remembered key has turned up.
  if (other) return;
  useSigningKey.setState({ key });
  nameSigner(signerOf(key) ?? (identity || (comment ?? '')));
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

/** Takes up the key that was remembered, if there is one and no other is in hand. */
export async function recallKey(): Promise<void> {
  const stored = await storedKey();
  if (!stored) return;
  const { key: signing, fileName, identity } = stored;
  const { publicKey } = signing;
  const named = { publicKey, signing, fileName, fingerprint: await fingerprint(publicKey) };
  const held = { ...named, hasFile: false, isRemembered: true };
  useSigningKey.setState(({ key }) =>
    key ? {} : { key: held, identity: signerOf(held) ?? identity },
  );
}

/** It is stored in a form that signs, but that no script can read back. */
export async function rememberKey(held: HeldKey, isRemembered: boolean): Promise<void> {
  const { signing, fileName } = held;
  if (!signing) return;
  const key = 'seed' in signing ? await sealKey(signing) : signing;
  const { identity } = useSigningKey.getState();
  try {
    await (isRemembered ? storeKey({ key, fileName, identity }) : removeKey(key.publicKey));
  } catch (error) {
    throw new InputError(`The stored key is unchanged: ${explainStorageError(error)}.`);
  }
  change(held, { isRemembered });
}

export function downloadKey(held: HeldKey, signing: SigningKey): void {
  download('waybill-key', [formatPrivateKey(signing)]);
  change(held, { hasFile: true });
}

function change({ fingerprint: which }: HeldKey, changes: Partial<HeldKey>): void {
  useSigningKey.setState(({ key }) =>
    key?.fingerprint === which ? { key: { ...key, ...changes } } : {},
  );
}

export async function forgetKey(): Promise<void> {
  const { key } = useSigningKey.getState();
  if (key?.isRemembered) await rememberKey(key, false);
  useSigningKey.setState({ key: null });
}
