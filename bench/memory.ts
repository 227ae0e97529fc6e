import { readdirSync, readFileSync } from 'node:fs';

const SAMPLE_INTERVAL_MS = 250;

/** Empty for a process that has ended since it was listed. */
function readProcess(id: number, file: string): string {
  try {
    return readFileSync(`/proc/${id}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function descendants(): number[] {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map(Number)
    .map((id) => ({ id, parent: Number(/\) \S (\d+)/.exec(readProcess(id, 'stat'))?.[1]) }));
  const below = (root: number): number[] =>
    parents.filter(({ parent }) => parent === root).flatMap(({ id }) => [id, ...below(id)]);
  return below(process.pid);
}

/**
 * The bytes that the processes started from here hold. Mapped files are left out: Chromium's
 * processes share one program, which would count once for each.
 */
export function memoryInUse(): number {
  if (process.platform !== 'linux') return NaN;
  return descendants()
    .flatMap((id) => [...readProcess(id, 'status').matchAll(/^Rss(?:Anon|Shmem):\s*(\d+)/gm)])
    .reduce((total, [, kibibytes]) => total + Number(kibibytes) * 1024, 0);
}

/** Samples memory until the returned function is called, which gives the peak. */
export function watchMemory(): () => number {
  let peak = 0;
  const sample = (): number => (peak = Math.max(peak, memoryInUse()));
  const timer = setInterval(sample, SAMPLE_INTERVAL_MS);
  return () => {
    clearInterval(timer);
    return sample();
  };
}
