import { createReadStream, existsSync } from 'node:fs';
import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { z } from 'zod';
import type { Spec } from '../lib/core/format/spec';
import type { Task } from '../lib/core/format/task';
import { note } from './results';
import { COPIES, renumbered, writeTenfold } from './tenfold';
import { waybill } from './terminal/command';

export const LEDGER = 'ledger_entries';

const SCALES = { S: 0.01, L: 1, '10L': COPIES };
export type Size = keyof typeof SCALES;

/** What L must have. */
const LEAST = { ledgerRows: 1_000_000, tasks: 10_000, events: 1_000_000, longestEpisode: 10_000 };
const WRITE_SHARE = { least: 0.19, most: 0.25 };
/** A small release's counts scatter more around what its spec aims at. */
const SMALL_SHORTFALL = 0.05;
const ORDINARY_STEPS = 10;

const manifestSchema = z.object({
  release_id: z.string(),
  files: z.array(
    z.object({
      path: z.string(),
      kind: z.string(),
      table: z.string().nullish(),
      rows: z.number().nullish(),
      bytes: z.number(),
    }),
  ),
});
type ListedFile = z.infer<typeof manifestSchema>['files'][number];

interface Census {
  writes: number;
  longest: { id: string; steps: number };
  /** Spread evenly over the log. */
  someEpisodes: string[];
  /** One with steps enough to jump among. */
  ordinaryEpisode: string;
  /** One in which the first status is that of an expected change. */
  editedTask: string;
}

export interface BenchRelease extends Census {
  size: Size;
  id: string;
  folder: string;
  files: ListedFile[];
  ledgerPath: string;
  counts: Record<keyof typeof LEAST | 'episodes' | 'bytes', number>;
}

function specOf(size: Size): Spec {
  const scale = SCALES[size];
  return {
    domain: 'booking',
    seed: '1',
    size: 0,
    tables: { [LEDGER]: { min_rows: LEAST.ledgerRows * scale } },
    tasks: LEAST.tasks * scale,
    // An episode has about 11.6 events.
    episodes: 87_000 * scale,
    longest_episode: LEAST.longestEpisode * scale,
    complications: { mid_episode_change: 0.25, lost_response: 0.2, conflicting_policies: 0.1 },
  };
}

/** Generates a release unless `cache` has it, and refuses one that is smaller than it should be. */
export async function prepareRelease(cache: string, size: Size): Promise<BenchRelease> {
  const folder = join(cache, size);
  const tenth = size === '10L' ? await prepareRelease(cache, 'L') : undefined;
  if (tenth && !existsSync(folder)) {
    note(`Copying L into ${folder}`);
    await writeTenfold(tenth.folder, folder);
  } else if (!existsSync(folder)) {
    note(`Generating ${folder}`);
    await mkdir(cache, { recursive: true });
    await writeFile(`${folder}.json`, JSON.stringify(specOf(size)));
    await waybill(['generate', `${folder}.json`, '--out', folder]);
  }
  const manifest = await readFile(join(folder, 'manifest.json'), 'utf8');
  const { release_id: id, files } = manifestSchema.parse(JSON.parse(manifest));
  const census = tenth ? tenfoldCensus(tenth) : await censusOf(folder, id, files);
  const rowsOf = (wanted: string): number =>
    sum(files.map(({ kind, table, rows }) => ((table ?? kind) === wanted ? (rows ?? 0) : 0)));
  const release: BenchRelease = {
    size,
    id,
    folder,
    files,
    ledgerPath: join(folder, files.find(({ table }) => table === LEDGER)?.path ?? ''),
    counts: {
      ledgerRows: rowsOf(LEDGER),
      tasks: rowsOf('tasks'),
      episodes: rowsOf('episodes'),
      events: rowsOf('events'),
      longestEpisode: census.longest.steps,
      bytes: sum(files.map(({ bytes }) => bytes)),
    },
    ...census,
  };
  refuseUndersized(release);
  return release;
}

function tenfoldCensus({
  writes,
  longest,
  someEpisodes,
  ordinaryEpisode,
  editedTask,
}: Census): Census {
  const first = (id: string): string => renumbered(id, 0);
  return {
    writes: writes * COPIES,
    longest: { ...longest, id: first(longest.id) },
    someEpisodes: someEpisodes.map(first),
    ordinaryEpisode: first(ordinaryEpisode),
    editedTask: first(editedTask),
  };
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

function refuseUndersized({ size, folder, counts, writes }: BenchRelease): void {
  const faults = (Object.keys(LEAST) as (keyof typeof LEAST)[]).flatMap((name) => {
    const scale = name === 'longestEpisode' ? Math.min(1, SCALES[size]) : SCALES[size];
    const least = LEAST[name] * scale * (size === 'S' ? 1 - SMALL_SHORTFALL : 1);
    return counts[name] < least ? [`${name} is ${counts[name]}, under ${least}`] : [];
  });
  const share = writes / counts.events;
  if (share < WRITE_SHARE.least || share > WRITE_SHARE.most) {
    faults.push(`${(share * 100).toFixed(1)}% of its events are writes, not a fifth`);
  }
  if (faults.length > 0) throw new Error(`${folder} is not ${size}: ${faults.join('; ')}.`);
}

/** A large log is written in parts. */
async function* linesOf(
  folder: string,
  files: ListedFile[],
  wanted: string,
): AsyncGenerator<string> {
  for (const { path } of files.filter(({ kind }) => kind === wanted)) {
    yield* createInterface(createReadStream(join(folder, path)));
  }
}

async function editedTaskOf(folder: string, files: ListedFile[]): Promise<string> {
  for await (const line of linesOf(folder, files, 'tasks')) {
    const { task_id: id, expected_state: state } = JSON.parse(line) as Task;
    const isUpdated = typeof state === 'object' && state.changes[0]?.op === 'update';
    const isFirst = line.indexOf('"status":') > line.indexOf('"expected_state":');
    if (isUpdated && state.changes[0]?.set.status !== undefined && isFirst) return id;
  }
  throw new Error(`No task of ${folder} expects a status to change.`);
}

/** Counts in the events themselves what the manifest does not state, once for each release. */
async function censusOf(folder: string, id: string, files: ListedFile[]): Promise<Census> {
  const path = `${folder}.census-${id.slice(-12)}.json`;
  if (existsSync(path)) return JSON.parse(await readFile(path, 'utf8')) as Census;

  const steps = new Map<string, number>();
  let writes = 0;
  for await (const line of linesOf(folder, files, 'events')) {
    const event = JSON.parse(line) as { episode_id: string; step: number; changes?: unknown[] };
    steps.set(event.episode_id, Math.max(event.step, steps.get(event.episode_id) ?? 0));
    if (event.changes?.length) writes += 1;
  }
  const [longestId, longestSteps] = [...steps].reduce((most, next) =>
    next[1] > most[1] ? next : most,
  );
  const others = [...steps.keys()].filter((episode) => episode !== longestId);
  const census: Census = {
    writes,
    longest: { id: longestId, steps: longestSteps },
    someEpisodes: others.filter((_, index) => index % Math.floor(others.length / 15) === 0),
    ordinaryEpisode: others.find((one) => (steps.get(one) ?? 0) >= ORDINARY_STEPS) ?? longestId,
    editedTask: await editedTaskOf(folder, files),
  };
  await writeFile(path, JSON.stringify(census));
  return census;
}
