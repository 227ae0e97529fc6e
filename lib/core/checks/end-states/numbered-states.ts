import { utf8 } from '../../bytes';
import { sha256Starter, type Hasher } from '../../files/hashing';
import { Spool, type Stash } from '../../files/spool';
import { decodeUtf8 } from '../../files/text';
import { parseJson } from '../../format/parse-json';
import type { CheckContext } from '../context';
import { fact, type CheckResult } from '../results';
import { WRITTEN, type EndState } from './end-state';
import { storedIds } from './new-ids';

const PREFIX = 'end state ';
const BYTES_PER_READ = 1024 * 1024;

export interface NumberedState extends EndState {
  number: number;
  /** Those of `generated` that the snapshot does not have. */
  newIds: ReadonlySet<string>;
}

/**
 * The same states recur, as in every run that passes one task, so each is kept and tested once.
 * Their texts grow with the log, and so stay out of memory.
 */
class States {
  private readonly byDigest = new Map<string, number>();
  /** Where each one's text starts, and where the last one's ends. */
  private readonly bounds = [0];
  private readonly texts: Spool;

  constructor(
    private readonly startHash: () => Hasher,
    stash: Stash | undefined,
  ) {
    this.texts = new Spool('end states', stash);
  }

  async numberOf(text: string): Promise<number> {
    const [bytes, hasher] = [utf8(text), this.startHash()];
    hasher.update(bytes);
    const digest = hasher.digest('hex');
    const known = this.byDigest.get(digest);
    if (known !== undefined) return known;
    const number = this.byDigest.size;
    this.byDigest.set(digest, number);
    this.bounds.push(this.texts.size + bytes.length);
    await this.texts.writeBytes(bytes);
    return number;
  }

  /** `numbers` rise. */
  async *read(numbers: readonly number[]): AsyncGenerator<[number, EndState]> {
    const file = await this.texts.file();
    let [base, bytes] = [0, new Uint8Array()];
    for (const number of numbers) {
      const [start = 0, end = 0] = this.bounds.slice(number, number + 2);
      if (end > base + bytes.length) {
        base = start;
        bytes = await file.slice(start, end + BYTES_PER_READ);
      }
      const text = decodeUtf8(bytes.subarray(start - base, end - base));
      yield [number, parseJson(text) as unknown as EndState];
    }
  }
}

function statesOf({ release, options }: CheckContext): Promise<States> {
  const { cache, stash } = release.tables.warehouse;
  return cache.memoize(States, async () => new States(await sha256Starter(options.sha256), stash));
}

/** For a batch's results, puts a number in place of each end state. It stands for it until it is tested. */
export async function withNumberedStates(
  context: CheckContext,
  batch: readonly (readonly CheckResult[])[],
): Promise<CheckResult[][]> {
  const states = await statesOf(context);
  const numbered = new Map<string, CheckResult>();
  for (const result of batch.flat()) {
    if (result.kind !== 'fact' || !result.fact.startsWith(WRITTEN) || numbered.has(result.fact))
      continue;
    const number = await states.numberOf(result.fact.slice(WRITTEN.length));
    numbered.set(result.fact, fact(`${PREFIX}${number}`));
  }
  return batch.map((results) =>
    results.map((result) => (result.kind === 'fact' && numbered.get(result.fact)) || result),
  );
}

export function endStatesIn(results: readonly CheckResult[]): number[] {
  return results.flatMap((result) =>
    result.kind === 'fact' && result.fact.startsWith(PREFIX)
      ? Number(result.fact.slice(PREFIX.length))
      : [],
  );
}

/** In the order of their numbers, which is that of their texts. */
export async function* statesNumbered(
  context: CheckContext,
  numbers: readonly number[],
): AsyncGenerator<NumberedState> {
  const states = (await statesOf(context)).read(numbers.toSorted((left, right) => left - right));
  for await (const [number, state] of states) {
    const stored =
      state.generated.length > 0 ? await storedIds(context, state.snapshot) : undefined;
    yield { number, newIds: new Set(state.generated.filter((id) => !stored?.has(id))), ...state };
  }
}
