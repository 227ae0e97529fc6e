import { createHash } from 'node:crypto';
import type { Hasher } from '../core/files/hashing';

/** Several times as fast as the core's own. */
export const nativeSha256 = (): Hasher => createHash('sha256');
