import { execFileSync } from 'node:child_process';

/** Tests of the command line run the built program, which must be that of today's source. */
export function setup(): void {
  execFileSync(process.execPath, ['scripts/build-node.js'], { stdio: 'inherit' });
}
