import { uniformInt } from 'pure-rand/distribution/uniformInt';
import { xoroshiro128plus } from 'pure-rand/generator/xoroshiro128plus';
import { fnv } from '../fnv';

/** The generator's first outputs are close to its seed. */
const WARM_UP = 4;
const GRAINS = 2 ** 30;

/** Seeded choices: the same seed gives the same release on every machine. */
export class Random {
  /** Made at the first choice, since many a value that is given one makes none. */
  private generator: ReturnType<typeof xoroshiro128plus> | undefined;

  constructor(
    private readonly seed: number,
    private readonly warmUp = WARM_UP,
  ) {}

  /** A stream of its own for each name, so that any record can be made without those before it. */
  static named(...parts: (string | number)[]): Random {
    return new Random(hashOf(parts.join('\n')));
  }

  /** Both ends are included. */
  integer(least: number, most: number): number {
    if (!this.generator) {
      this.generator = xoroshiro128plus(this.seed);
      for (let turn = 0; turn < this.warmUp; turn += 1) this.generator.next();
    }
    return uniformInt(this.generator, least, most);
  }

  chance(percent: number): boolean {
    return this.integer(1, 100) <= percent;
  }

  pick<T>(items: readonly T[]): T {
    return itemAt(items, this.integer(0, items.length - 1));
  }

  weighted<T>(items: readonly T[], weightOf: (item: T) => number): T {
    const total = items.reduce((sum, item) => sum + weightOf(item), 0);
    let left = (this.integer(0, GRAINS - 1) / GRAINS) * total;
    return items.find((item) => (left -= weightOf(item)) < 0) ?? itemAt(items, items.length - 1);
  }

  shuffled<T>(items: readonly T[]): T[] {
    const result = [...items];
    for (let last = result.length - 1; last > 0; last -= 1) {
      const other = this.integer(0, last);
      [result[last], result[other]] = [itemAt(result, other), itemAt(result, last)];
    }
    return result;
  }
}

/** Past the end, it starts again from the first item. */
export function itemAt<T>(items: readonly T[], index: number): T {
  const item = items[index % items.length];
  if (item === undefined) throw new Error('There is nothing to pick from.');
  return item;
}

/** With a last mix, so that names which differ in one digit differ in every bit. */
function hashOf(text: string): number {
  let hash = fnv(text);
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  return hash ^ (hash >>> 13);
}
