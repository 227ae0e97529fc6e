import { create } from 'zustand';
import { database } from '@/lib/browser/storage/database';
import { InputError } from '@/lib/core/errors';
import { parseAllowedSigners, type AllowedSigner } from '@/lib/core/signing/allowed-signers';
import { counted } from '@/lib/core/words';
import { readPickedText } from './files';
import { toast } from './notices';

/** The keys that the user trusts. They only ever come from the user, never from a release. */
export const useSigners = create<{ signers: AllowedSigner[] }>(() => ({ signers: [] }));

export const ACCEPTED_BY_FINGERPRINT = 'accepted-by-fingerprint';

export async function loadSigners(): Promise<void> {
  useSigners.setState({ signers: await (await database()).getAll('signers') });
}

function storageKey({ key, principals }: AllowedSigner): string {
  return `${key} ${principals.join(',')}`;
}

async function trust(signers: readonly AllowedSigner[]): Promise<void> {
  const db = await database();
  for (const signer of signers) await db.put('signers', signer, storageKey(signer));
  await loadSigners();
}

export async function trustSignersFile(file: File): Promise<void> {
  const { signers, issues } = parseAllowedSigners(await readPickedText(file));
  const [issue] = issues;
  if (issue) toast(`${file.name}, line ${issue.line}: ${issue.message}`, 'danger');
  else if (signers.length === 0) throw new InputError(`${file.name} lists no signer.`);
  if (signers.length === 0) return;
  await trust(signers);
  toast(`Trusting ${counted(signers.length, 'signer')} from ${file.name}`);
}

export function trustKey(key: string): Promise<void> {
  return trust([{ key, principals: [ACCEPTED_BY_FINGERPRINT], certAuthority: false }]);
}

export async function distrustKey(key: string): Promise<void> {
  const db = await database();
  for (const signer of await db.getAll('signers')) {
    if (signer.key === key) await db.delete('signers', storageKey(signer));
  }
  await loadSigners();
}
