import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../lib/node/package-root';

const ROOT = join(packageRoot(), '..', 'shared');

/** Releases written by other programs, and public data. They are no part of this repository. */
export const hasSharedData = existsSync(join(ROOT, 'examples')) && existsSync(join(ROOT, 'public'));
export { WITHOUT_SHARED_DATA } from '../scripts/skipped.js';

export function sharedPath(path: string): string {
  return join(ROOT, path);
}
