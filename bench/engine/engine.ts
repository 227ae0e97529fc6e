import { join } from 'node:path';
import { packageRoot } from '../../lib/node/package-root';
import type { Bench } from '../context';
import { run } from '../terminal/command';
import type { measureEngine } from './measure-engine';

/** Each release has a process of its own, so that neither warms the compiler for the other. */
export async function measureEngines({ results, release }: Bench): Promise<void> {
  const program = join(packageRoot(), '.bench', 'engine.js');
  for (const size of ['L', 'S'] as const) {
    await results.attempt([`writes.${size}`, `parses.${size}`, `reset.${size}`], async () => {
      const { stdout } = await run(process.execPath, [program, (await release(size)).folder]);
      const measured = JSON.parse(stdout) as Awaited<ReturnType<typeof measureEngine>>;
      results.add(`writes.${size}`, measured.writesPerSecond);
      results.add(`parses.${size}`, measured.parsesPerSecond);
      results.add(`reset.${size}`, measured.resetMicroseconds / 1000);
    });
  }
}
