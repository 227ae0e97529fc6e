import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { packageRoot } from '../../lib/node/package-root';

/** Only a guard against hangs, so that a run can be left alone. */
const TIMEOUT_MS = 40 * 60_000;
const KEPT_CHARACTERS = 100_000;
/** Makes Node tell, on a pipe of its own, the most memory that it ever held. */
const TELL_PEAK = `data:text/javascript,${encodeURIComponent(`
  import { writeSync } from 'node:fs';
  import { isMainThread } from 'node:worker_threads';
  if (isMainThread) process.on('exit', () => writeSync(3, String(process.resourceUsage().maxRSS)));`)}`;

export interface Ran {
  milliseconds: number;
  /** Only its end, where it is long. */
  stdout: string;
  /** Zero for a program that does not tell. */
  peakBytes: number;
}

/** Grading a million episodes prints more than one string can hold. */
async function endOf(stream: Readable): Promise<string> {
  let kept = '';
  for await (const text of stream.setEncoding('utf8') as AsyncIterable<string>) {
    kept = (kept + text).slice(-KEPT_CHARACTERS);
  }
  return kept;
}

/** Runs a program to its end, and throws unless it exits with one of `accepted`. */
export async function run(program: string, args: string[], accepted = [0]): Promise<Ran> {
  const start = performance.now();
  const child = spawn(program, args, {
    stdio: ['ignore', 'pipe', 'pipe', 'pipe'],
    timeout: TIMEOUT_MS,
  });
  const outputs = Promise.all(child.stdio.slice(1).map((stream) => endOf(stream as Readable)));
  const [status, signal] = (await once(child, 'close')) as [number | null, string | null];
  const milliseconds = performance.now() - start;
  const [stdout = '', stderr, peak] = await outputs;
  if (status === null || !accepted.includes(status)) {
    const command = [program, ...args.filter((arg) => arg !== TELL_PEAK)].join(' ');
    throw new Error(`${command} ended with ${status ?? signal}: ${(stderr || stdout).slice(-400)}`);
  }
  return { milliseconds, stdout, peakBytes: Number(peak) * 1024 };
}

export function waybill(args: string[], accepted?: number[]): Promise<Ran> {
  const command = join(packageRoot(), 'dist', 'waybill.js');
  return run(process.execPath, ['--import', TELL_PEAK, command, ...args], accepted);
}
