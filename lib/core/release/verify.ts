import { messageOf } from '../errors';
import { findFile, readAll } from '../files/source';
import { MANIFEST_PATH, SIGNATURE_PATH } from '../format/manifest';
import { findTrust, type AllowedSigner, type Trust } from '../signing/allowed-signers';
import { fingerprint, publicKeyText } from '../signing/keys';
import { checkSignature } from '../signing/signature';
import type { Release } from './release';

export type SignatureReport =
  | { state: 'unsigned' }
  | { state: 'invalid' | 'unchecked'; reason: string }
  | { state: 'valid'; publicKey: string; fingerprint: string; trust: Trust };

/** Whether the signature is over the manifest as opened, and whether `signers` vouch for its key. */
export async function reportSignature(
  { opened }: Release,
  signers: readonly AllowedSigner[],
  now: Date,
): Promise<SignatureReport> {
  const signature = findFile(opened, SIGNATURE_PATH);
  const manifest = findFile(opened, MANIFEST_PATH);
  if (!signature) return { state: 'unsigned' };
  if (!manifest) return { state: 'invalid', reason: `There is no ${MANIFEST_PATH} beside it.` };
  try {
    const armoured = new TextDecoder('utf-8', { ignoreBOM: true }).decode(await readAll(signature));
    const check = await checkSignature(armoured, await readAll(manifest));
    if (!check.valid)
      return { state: check.valid === null ? 'unchecked' : 'invalid', reason: check.reason };
    return {
      state: 'valid',
      publicKey: publicKeyText(check.publicKey),
      fingerprint: await fingerprint(check.publicKey),
      trust: findTrust(signers, check.publicKey, now),
    };
  } catch (error) {
    return { state: 'unchecked', reason: messageOf(error) };
  }
}
