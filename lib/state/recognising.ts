import type { ReleaseClient } from '@/lib/browser/release-client';
import { fingerprintOf, likelyFingerprint } from '@/lib/browser/storage/fingerprints';
import type { Identity, Sample } from '@/lib/core/release/identity';

/** This much is hashed before anyone could notice. */
const QUICK_BYTES = 32 * 1024 * 1024;

export interface Recognised {
  fingerprint: string;
  /** Absent where the fingerprint covers every byte, or was not worked out anew. */
  identity?: Identity;
}

export interface Guess {
  fingerprint: string;
  /** Work on other files may be stored under it. */
  isShared: boolean;
  /** Reads every byte. */
  confirm: () => Promise<Recognised>;
}

/** Without storage no work is kept apart, and the digest serves. */
export async function fingerprintFor(client: ReleaseClient, identity: Identity): Promise<string> {
  return fingerprintOf(identity, (copy) => client.digest(copy)).catch((error: unknown) => {
    if (!client.isAlive) throw error;
    return identity.digest;
  });
}

/** Tells which release the worker has opened or, where that would keep its rows waiting, guesses. */
export async function recognise(
  client: ReleaseClient,
  { sample, unreadBytes }: Sample,
): Promise<Recognised | Guess> {
  if (unreadBytes === 0) return { fingerprint: sample };
  const confirm = async (): Promise<Recognised> => {
    const identity = { sample, digest: await client.digest() };
    return { fingerprint: await fingerprintFor(client, identity), identity };
  };
  if (unreadBytes <= QUICK_BYTES) return confirm();
  try {
    const likely = await likelyFingerprint(sample);
    return { fingerprint: likely ?? sample, isShared: likely !== undefined, confirm };
  } catch {
    return { fingerprint: sample };
  }
}
