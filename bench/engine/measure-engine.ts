import type { EpisodeEvent } from '../../lib/core/format/episode';
import { stringifyJson } from '../../lib/core/format/json';
import { LiveEpisode } from '../../lib/core/play/live-episode';
import type { Release } from '../../lib/core/release/release';
import { withRelease } from '../../lib/node/open-from-disk';

const MAX_TASKS = 500;
/** The time grows with the number of episodes that are open, so S and L get the same number. */
const TASKS_RESET = 50;
const WARM_UP_ROUNDS = 4;
const ROUNDS = 9;
const WRITES_PER_ROUND = 4_000;
const RESETS_PER_ROUND = 20_000;

export interface EngineSpeed {
  writesPerSecond: number;
  /** How many of those writes' events `JSON.parse` reads in a second. */
  parsesPerSecond: number;
  resetMicroseconds: number;
}

/** One task, and the events of the writes in its reference. */
interface Workload {
  episode: LiveEpisode;
  writes: EpisodeEvent[];
}

/** Plays the references' writes as the library's callers do, once their rows have been fetched. */
export function measureEngine(folder: string): Promise<EngineSpeed> {
  return withRelease(folder, {}, async (release) => {
    const few = await workloadsOf(release, TASKS_RESET);
    const resetting: number[] = [];
    for (let count = 0; count < WARM_UP_ROUNDS + ROUNDS; count += 1) {
      await playWrites(few);
      resetting.push(await secondsOf(() => resetAll(few)));
    }

    const tasks = await workloadsOf(release, MAX_TASKS);
    const perPass = tasks.reduce((sum, { writes }) => sum + writes.length, 0);
    if (perPass === 0) throw new Error(`No reference in ${folder} makes a write.`);
    const passes = Math.ceil(WRITES_PER_ROUND / perPass);
    const round = Array.from({ length: passes }, () => tasks).flat();
    const lines = round.flatMap(({ writes }) => writes.map((event) => stringifyJson(event)));

    const [writing, parsing]: [number[], number[]] = [[], []];
    for (let count = 0; count < WARM_UP_ROUNDS + ROUNDS; count += 1) {
      writing.push(await secondsOf(() => playWrites(round)));
      parsing.push(await secondsOf(() => lines.forEach((line) => void JSON.parse(line))));
    }
    return {
      writesPerSecond: lines.length / settled(writing),
      parsesPerSecond: lines.length / settled(parsing),
      resetMicroseconds: (settled(resetting) / RESETS_PER_ROUND) * 1e6,
    };
  });
}

/** Without scheduled events, a reference's writes apply just as well when its reads are left out. */
async function workloadsOf(release: Release, count: number): Promise<Workload[]> {
  const tasks = release.tasks.map(({ value }) => value).filter(({ events }) => events.length === 0);
  const workloads: Workload[] = [];
  for (const task of tasks.slice(0, count)) {
    const episode = new LiveEpisode(release, task);
    for (const { tool, args } of task.reference?.calls ?? []) await episode.call(tool, args);
    const writes = episode.events.filter(({ outcome }) => outcome === 'applied');
    workloads.push({ episode, writes });
  }
  return workloads;
}

async function playWrites(round: readonly Workload[]): Promise<void> {
  for (const { episode, writes } of round) {
    episode.reset();
    for (const { tool, args } of writes) {
      const { events } = await episode.call(tool ?? '', args);
      if (events[0]?.outcome !== 'applied') throw new Error(`${tool ?? ''} was not applied.`);
    }
  }
}

function resetAll(tasks: readonly Workload[]): void {
  for (let count = 0; count < RESETS_PER_ROUND; count += 1) {
    tasks[count % tasks.length]?.episode.reset();
  }
}

async function secondsOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

/** The median of the rounds after the warm-up. */
function settled(seconds: readonly number[]): number {
  const sorted = seconds.slice(WARM_UP_ROUNDS).sort((left, right) => left - right);
  return sorted[Math.floor(sorted.length / 2)] ?? NaN;
}
