import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

// Runs before anything is installed, so it may import only Node's own modules.

const OLDEST_NODE = [20, 19];
const BUILD_INPUTS = [
  'app',
  'components',
  'lib',
  'scripts',
  'next.config.js',
  'package.json',
  'package-lock.json',
];

/** Runs a command with the terminal attached, and ends this process too if it fails. */
export function run(command, environment = {}) {
  const { status } = spawnSync(command, {
    shell: true,
    stdio: 'inherit',
    env: { ...process.env, NEXT_TELEMETRY_DISABLED: '1', ...environment },
  });
  if (status !== 0) process.exit(status ?? 1);
}

function filesUnder(path) {
  if (!statSync(path).isDirectory()) return [path];
  return readdirSync(path)
    .sort()
    .flatMap((name) => filesUnder(join(path, name)));
}

/** Does `work` unless its stamp shows that it was done for these very inputs. */
function unlessFresh(stampPath, inputs, work) {
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesUnder)) hash.update(file).update(readFileSync(file));
  const stamp = hash.digest('hex');
  if (existsSync(stampPath) && readFileSync(stampPath, 'utf8') === stamp) return;
  work();
  writeFileSync(stampPath, stamp);
}

export function install() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major < OLDEST_NODE[0] || (major === OLDEST_NODE[0] && minor < OLDEST_NODE[1])) {
    console.error(
      `Waybill needs Node ${OLDEST_NODE.join('.')} or later. This is ${process.version}.`,
    );
    process.exit(2);
  }
  unlessFresh('node_modules/.waybill-installed', ['package-lock.json'], () =>
    run('npm ci --include=dev --ignore-scripts'),
  );
}

export function build() {
  unlessFresh('out/.waybill-built', BUILD_INPUTS, () => run('npm run -s build'));
}
