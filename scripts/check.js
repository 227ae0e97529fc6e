import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { install, run } from './prepare.js';
import { beginScripts, runStep } from './steps.js';
import { touchedTests } from './touched-tests.js';

function gitPaths(command, ...args) {
  const { status, stdout, stderr, error } = spawnSync('git', [command, '-z', ...args], {
    encoding: 'utf8',
  });
  if (status === 0) return stdout.split('\0').filter(Boolean);
  console.error(`Could not list the changed files. ${error?.message ?? stderr.trim()}`);
  process.exit(2);
}

function runOn(title, command, paths) {
  if (paths.length === 0) console.log(`\n== ${title}: none for this change`);
  else runStep(title, `npx ${command} ${paths.map((path) => `"${path}"`).join(' ')}`);
}

const [base = 'main'] = process.argv.slice(2);
const untracked = gitPaths('ls-files', '--others', '--exclude-standard');
const changed = [...gitPaths('diff', '--name-only', '--merge-base', base, '--'), ...untracked];
const present = changed.filter((path) => existsSync(path));
const code = present.filter((path) => /\.(tsx?|c?js)$/.test(path));
const tests = [...gitPaths('ls-files'), ...untracked]
  .filter((path) => path.endsWith('.test.ts') && existsSync(path))
  .map((path) => [path, readFileSync(path, 'utf8')]);

install();
// A build writes Next's declarations too, but there may have been none.
if (!existsSync('next-env.d.ts')) run('npx next typegen');
const wholeProject = beginScripts('typecheck', 'imports');
runOn('format', 'prettier --check --ignore-unknown', present);
runOn('lint', 'eslint --no-warn-ignored', code);
runOn('unit tests', 'vitest run', touchedTests(changed, new Map(tests)));
await wholeProject();
