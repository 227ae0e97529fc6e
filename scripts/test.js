import { spawn } from 'node:child_process';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build, install, run } from './prepare.js';

const logs = mkdtempSync(join(tmpdir(), 'waybill-steps-'));
process.on('exit', () => rmSync(logs, { recursive: true, force: true }));

/**
 * Starts a command beside the steps that follow, since few steps fill two cores. The function that
 * it returns waits for it, prints what it wrote, and ends this process if it failed.
 */
function begin(title, command) {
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

function beginScripts(...names) {
  return begin(
    names.join(', ').replaceAll(':', ' '),
    names.map((name) => `npm run -s ${name}`).join(' && '),
  );
}

function runScript(name) {
  console.log(`\n== ${name}`);
  run(`npm run -s ${name}`);
}

const systemTools = begin('system tools', 'node scripts/install-system-tools.js');
install();
const layout = beginScripts('format:check', 'imports');
// Before the type checker and the linter, because it writes the declarations that they need for Next.
build();
await layout();
await systemTools();
const types = beginScripts('typecheck', 'lint');
runScript('test:unit');
await types();
runScript('test:e2e');
