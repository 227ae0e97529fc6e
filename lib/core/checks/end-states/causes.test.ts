import fc from 'fast-check';
import { expect, test } from 'vitest';
import { causesOf } from './causes';

const upTo = (length: number): number[] => Array.from({ length }, (_, at) => at);

test('finds the cause of every effect, in at most eight trials a digit', async () => {
  const effectCounts = fc.array(fc.nat(2), { minLength: 2, maxLength: 600, size: 'max' });
  const property = fc.asyncProperty(effectCounts, async (counts) => {
    const effectsOf = (some: number[]): string[] =>
      some.flatMap((one) => upTo(counts[one] ?? 0).map((nth) => `${one}.${nth}`));
    const all = upTo(counts.length);
    let trials = 0;
    const causes = await causesOf(effectsOf(all), all, (some) => {
      trials += 1;
      return Promise.resolve(effectsOf(some));
    });
    expect(causes).toEqual(new Map(effectsOf(all).map((effect) => [effect, parseInt(effect)])));
    expect(trials).toBeLessThanOrEqual(8 * (all.length - 1).toString(8).length);
  });
  await fc.assert(property, { seed: 1, numRuns: 40 });
});

test.each<[string, (one: boolean, other: boolean) => boolean]>([
  ['either of two has the effect', (one, other) => one || other],
  ['it takes both', (one, other) => one && other],
  ['one hides the effect of the other', (one, other) => one && !other],
])('gives up where %s', async (_, shows) => {
  const pair = fc.uniqueArray(fc.nat(99), { minLength: 2, maxLength: 2 });
  const property = fc.asyncProperty(pair, async ([one = 0, other = 0]) => {
    const effectsOf = (some: number[]): string[] =>
      shows(some.includes(one), some.includes(other)) ? ['effect'] : [];
    const tried = (some: number[]): Promise<string[]> => Promise.resolve(effectsOf(some));
    expect(await causesOf(effectsOf(upTo(100)), upTo(100), tried)).toBeUndefined();
  });
  await fc.assert(property, { seed: 1 });
});
