import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { packageRoot } from '../../lib/node/package-root';

export const WAYBILL = join(packageRoot(), 'dist', 'waybill.js');

export interface Served {
  url: string;
  stop: () => void;
}

/** Runs the real `waybill open` on a free port, and reads the address that it prints. */
export async function serve(...args: string[]): Promise<Served> {
  const child = spawn(process.execPath, [WAYBILL, 'open', ...args, '--port', '0']);
  let errors = '';
  child.stderr.on('data', (chunk: Buffer) => (errors += chunk.toString()));
  const ended = once(child, 'close').then(() =>
    Promise.reject(new Error(`waybill open ended: ${errors}`)),
  );
  const [line] = (await Promise.race([once(child.stdout, 'data'), ended])) as [Buffer];
  return { url: line.toString().trim(), stop: () => child.kill() };
}
