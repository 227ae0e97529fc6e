import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, openSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, WAYBILL, waybill } from '../../../test/command';
import { writeFiles } from '../../../test/files';
import { packageVersion } from '../package-root';

const NOBODY = 65534;
const STACK_OR_SURPRISE = /^\s+at |did not expect/m;

function workspace(): string {
  const folder = writeFiles(scratchFolder(), {
    'pilot/tasks.jsonl': '{"task_id": "T", "instruction": "Sweep."}',
    'pilot/tools.json': '[{"name": "sweep"}]',
    'folder/x': '',
    'notes.txt': 'x',
  });
  symlinkSync('loop', join(folder, 'loop'));
  mkdirSync(join(folder, 'tmp'));
  return folder;
}

test.each([
  ['chekc', 'Did you mean check?'],
  ['check pilot --jsno', "unknown option '--jsno'"],
  ['check ', 'An argument is empty'],
  ['check loop', 'Cannot open loop: its symbolic links go round in a circle'],
  ['check notes.txt', 'notes.txt holds no tables or tasks'],
  ['check pilot --spec folder', 'Cannot read folder: it is a folder'],
  ['grade pilot --tasks notes.txt', 'notes.txt, line 1: not valid JSON'],
  ['run pilot --task X', 'no task "X"'],
  ['mcp pilot --task T --record notes.txt/x', 'Cannot record to notes.txt/x'],
  ['generate notes.txt --out new', 'notes.txt'],
  ['diff pilot absent', 'Cannot open absent: there is no such file or folder'],
  ['keygen --out notes.txt/key', 'a part of the path is not a folder'],
  ['export pilot --out ', 'The value of --out is empty'],
  ['verify pilot --signers folder', 'Cannot read folder: it is a folder'],
  ['open --port x', 'A port is a number'],
])('waybill %s says what is wrong, with no stack', (line, cause) => {
  const { status, stdout, stderr } = waybill(line.split(' '), { cwd: workspace() });
  expect({ status, stdout }).toEqual({ status: 2, stdout: '' });
  expect(stderr).toContain(cause);
  expect(stderr).not.toMatch(STACK_OR_SURPRISE);
});

test('a folder that may not be read is named', () => {
  const cwd = workspace();
  chmodSync(cwd, 0o755);
  chmodSync(join(cwd, 'folder'), 0);
  // Root reads anything, so it turns into someone else once the program has loaded.
  const demote = `process.on('newListener', (name) => {
    if (name === 'SIGINT' && process.getuid() === 0) process.setuid(${NOBODY});
  });`;
  const env = {
    ...process.env,
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(demote)}`,
  };
  const { status, stderr } = waybill(['check', 'folder'], { cwd, env });
  chmodSync(join(cwd, 'folder'), 0o755);
  expect([status, stderr]).toEqual([2, 'waybill: Cannot open folder: permission is denied.\n']);
});

test('a missing temporary folder is named', () => {
  const cwd = workspace();
  const env = { ...process.env, TMPDIR: join(cwd, 'absent') };
  const { status, stderr } = waybill(['check', 'pilot'], { cwd, env });
  expect([status, stderr]).toEqual([2, expect.stringMatching(/absent: .*Set TMPDIR.*\n$/)]);
});

test.skipIf(!existsSync('/dev/full'))('output that cannot be written is no success', () => {
  const { status, stderr } = spawnSync(process.execPath, [WAYBILL, 'check', 'pilot', '--json'], {
    cwd: workspace(),
    stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
    encoding: 'utf8',
  });
  expect([status, stderr]).toEqual([2, 'waybill: Cannot write the output: the disk is full.\n']);
});

test.each(['a closed pipe', 'Ctrl+C'])('%s ends it quietly, and leaves no files', async (how) => {
  const cwd = workspace();
  const env = { ...process.env, TMPDIR: join(cwd, 'tmp') };
  const child = spawn(process.execPath, [WAYBILL, 'run', 'pilot', '--task', 'T'], { cwd, env });
  const said: string[] = [];
  child.stderr.on('data', (chunk: Buffer) => said.push(String(chunk)));
  const call = (): unknown => child.stdin.write('{"tool": "sweep", "args": {}}\n');
  call();
  await once(child.stdout, 'data');
  expect(readdirSync(env.TMPDIR)).toHaveLength(1);

  if (how === 'Ctrl+C') child.kill('SIGINT');
  else child.stdout.destroy().once('close', call);
  expect(await once(child, 'close')).toEqual(how === 'Ctrl+C' ? [null, 'SIGINT'] : [0, null]);
  expect(said.join('')).not.toMatch(STACK_OR_SURPRISE);
  expect(readdirSync(env.TMPDIR)).toEqual([]);
});

test('it knows its version, and every command has examples', () => {
  expect(waybill(['--version']).stdout).toBe(`${packageVersion()}\n`);
  const help = waybill(['--help']).stdout;
  const [, listed = ''] = /Commands:\n([^]*)\n {2}help /.exec(help) ?? [];
  const commands = [...listed.matchAll(/^ {2}(\w+)/gm)].map(([, name = '']) => name);
  expect(commands).toContain('generate');
  for (const name of commands) {
    expect(waybill([name, '--help']).stdout).toMatch(new RegExp(`Examples:\n.*waybill ${name}`));
  }
});
