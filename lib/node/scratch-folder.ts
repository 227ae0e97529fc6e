import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { InputError } from '../core/errors';
import { explainSystemError } from './system-error';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const inUse = new Set<string>();

/** A temporary folder, which may come to hold gigabytes. It goes when the process exits. */
export async function makeScratchFolder(): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), 'waybill-')).catch((error: unknown) => {
    throw new InputError(
      `Cannot keep temporary files in ${tmpdir()}: ${explainSystemError(error)}. ` +
        'Set TMPDIR to another folder.',
    );
  });
  if (inUse.size === 0) process.once('exit', removeScratchFolders);
  inUse.add(folder);
  return folder;
}

export function removeScratchFolder(folder: string): void {
  inUse.delete(folder);
  if (inUse.size === 0) process.off('exit', removeScratchFolders);
  rmSync(folder, { recursive: true, force: true });
}

export function removeScratchFolders(): void {
  for (const folder of inUse) removeScratchFolder(folder);
}
