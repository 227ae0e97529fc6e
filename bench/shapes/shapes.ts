import { readFileSync } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { packageRoot } from '../../lib/node/package-root';
import { ROUNDS, type Bench } from '../context';
import { waybill, type Ran } from '../terminal/command';
import { STREAMING_COMMANDS, type Command } from '../terminal/commands';
import { cpuOfNativeLoad } from '../terminal/native';
import { jsonLines, keptFolder, times, type Files } from './files';
import { measureFirstRows } from './first-rows';
import { SHAPES, type Shape, type ShapeName } from './releases';
import { SMALL_RUNS, TRANSCRIPTS } from './transcripts';

/** `least` shows what a command takes to start. */
const SIZES = ['least', 'small', 'large'] as const;
type Size = (typeof SIZES)[number];

export const SMALL_ENVIRONMENT_TASKS = 100;
const PYTHON = process.env.WAYBILL_PYTHON ?? 'python3';

/** On a million rows, and how many each must find. */
export const FIRST_CALLS = {
  key: { call: { tool: 'get', args: { id: 'O-999999' } }, rows: 1 },
  search: { call: { tool: 'list', args: { text: 'late' } }, rows: 10 },
  'rare-search': { call: { tool: 'search', args: { text: '-999999' } }, rows: 1 },
};

function countOf(size: Size, small: number): number {
  return { least: 1, small, large: small * 10 }[size];
}

function folderOf({ cache }: Bench, name: ShapeName, size: Size, raise = 0): Promise<string> {
  const { small, files }: Shape = SHAPES[name];
  const count = countOf(size, small);
  const folder = join(cache, 'shapes', `${name}-${count}${raise > 0 ? '-changed' : ''}`);
  return keptFolder(folder, () => files(count, raise));
}

/** Records a command's CPU time and memory. Only the quick sizes are repeated. */
function measure(bench: Bench, name: string, size: Size, run: () => Promise<Ran>): Promise<void> {
  const { results } = bench;
  return results.repeat(
    name,
    size === 'large' ? 1 : ROUNDS.slow,
    async () => results.withPeak(name, await run()).cpuMilliseconds,
  );
}

async function writing(bench: Bench, run: (out: string) => Promise<Ran>): Promise<Ran> {
  const out = join(bench.scratch, 'out');
  try {
    return await run(out);
  } finally {
    await rm(out, { recursive: true, force: true });
  }
}

/** Each must end as it does on a sound release, so that giving up early cannot pass for speed. */
async function runOn(bench: Bench, command: Command, name: ShapeName, size: Size): Promise<Ran> {
  const folder = await folderOf(bench, name, size);
  if (command === 'check') return waybill(['check', folder]);
  if (command === 'grade') return waybill(['grade', folder, '--min-pass', '1']);
  if (command === 'diff')
    return waybill(['diff', folder, await folderOf(bench, name, size, 1)], [1]);
  return writing(bench, (out) => waybill(['export', folder, '--out', out, '--no-check']));
}

async function firstCall(bench: Bench, call: object, rows: number): Promise<Ran> {
  const args = ['run', await folderOf(bench, 'parquet', 'large'), '--task', 'T-0'];
  const ran = await waybill(args, [0], `${JSON.stringify(call)}\n`);
  const found = ran.stdout.split('"order_id"').length - 1;
  if (found !== rows) throw new Error(`It found ${found} rows, not ${rows}: ${ran.stdout}`);
  return ran;
}

function importRuns(bench: Bench, format: string, folder: string, runs: number): Promise<Ran> {
  return writing(bench, async (out) => {
    const ran = await waybill(['import', folder, '--from', format, '--out', out]);
    const read = (await readFile(join(out, 'episodes.jsonl'), 'utf8')).split('\n').length - 1;
    if (read !== runs) throw new Error(`${read} of ${runs} runs were imported from ${folder}.`);
    return ran;
  });
}

/** The example's release without its manifest, with its tasks repeated. */
function lendingFiles(tasks: number): Files {
  const linesOf = (path: string): string[] =>
    readFileSync(join(packageRoot(), 'python', 'lending', path), 'utf8')
      .trim()
      .split('\n');
  const given = linesOf('tasks.jsonl').map((line) => JSON.parse(line) as { instruction: string });
  const repeated = times(tasks, (at) => {
    const task = given[at % given.length];
    return { ...task, task_id: `T-${at}`, instruction: `${task?.instruction ?? ''} Case ${at}.` };
  });
  const tables = ['members', 'books', 'loans'].map((table) => `state/${table}.jsonl`);
  const kept = [...tables, 'policies/lending.md', 'tools.json'];
  return {
    ...Object.fromEntries(kept.map((path) => [path, linesOf(path)])),
    'tasks.jsonl': jsonLines(repeated),
  };
}

async function checkOnEnvironment({ cache }: Bench, size: Size): Promise<Ran> {
  const tasks = countOf(size, SMALL_ENVIRONMENT_TASKS);
  const folder = await keptFolder(join(cache, 'shapes', `env-${tasks}`), () => lendingFiles(tasks));
  const script = join(packageRoot(), 'python', 'lending_env.py');
  return waybill(['check', folder, '--env', `"${PYTHON}" -B "${script}"`]);
}

export async function measureShapes(bench: Bench): Promise<void> {
  const { results, cache } = bench;
  for (const name of Object.keys(SHAPES) as ShapeName[]) {
    for (const size of SIZES) {
      for (const command of STREAMING_COMMANDS) {
        await measure(bench, `${command}.${name}.${size}`, size, () =>
          runOn(bench, command, name, size),
        );
      }
    }
    await results.repeat(`native-load.${name}`, ROUNDS.slow, async () =>
      cpuOfNativeLoad(await folderOf(bench, name, 'large')),
    );
    await measureFirstRows(bench, name, () => folderOf(bench, name, 'large'));
  }
  await measureFirstRows(bench, 'sample');
  for (const [name, { call, rows }] of Object.entries(FIRST_CALLS)) {
    await measure(bench, `first-${name}`, 'large', () => firstCall(bench, call, rows));
  }
  for (const size of SIZES) {
    for (const [format, files] of Object.entries(TRANSCRIPTS)) {
      const runs = countOf(size, SMALL_RUNS);
      await measure(bench, `import.${format}.${size}`, size, async () => {
        const folder = join(cache, 'shapes', `${format}-${runs}`);
        return importRuns(bench, format, await keptFolder(folder, () => files(runs)), runs);
      });
    }
    await measure(bench, `check.env.${size}`, size, () => checkOnEnvironment(bench, size));
  }
}
