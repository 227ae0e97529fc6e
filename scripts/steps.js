import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from './prepare.js';

/** For what the steps write. It goes when this process ends. */
export const logs = mkdtempSync(join(tmpdir(), 'waybill-steps-'));
process.on('exit', () => rmSync(logs, { recursive: true, force: true }));

/**
 * Starts a command beside the steps that follow, since few steps fill two cores. The function that
 * it returns waits for it, prints what it wrote, and ends this process if it failed.
 */
export function begin(title, command) {
  const log = join(logs, title);
  const output = openSync(log, 'w');
  const child = spawn(command, { shell: true, stdio: ['ignore', output, output] });
  closeSync(output);
  const ended = new Promise((resolve) => child.on('close', resolve));
  return async () => {
    const status = await ended;
    console.log(`\n== ${title}\n${readFileSync(log, 'utf8')}`);
    if (status !== 0) process.exit(status ?? 1);
  };
}

export function beginScripts(...names) {
  return begin(
    names.join(', ').replaceAll(':', ' '),
    names.map((name) => `npm run -s ${name}`).join(' && '),
  );
}

export function runStep(title, command, environment) {
  console.log(`\n== ${title}`);
  run(command, environment);
}
