import { groupBy, unique } from '../../collections';
import { InputError } from '../../errors';
import type { Invariant } from '../../format/manifest';
import { relationOver, tablesMentioned } from '../../query/relations';
import { prepareWithInstants } from '../../query/with-instants';
import { accessOf } from '../../release/context';
import { withOverlay } from '../../tables/overlay';
import type { Table } from '../../tables/table-store';
import type { CheckContext } from '../context';
import { INVARIANT_TIMEOUT_MS, resultsOfInvariant, rowsOf } from '../invariants';
import { rawFinding, sentence, skip, type CheckResult, type Site } from '../results';
import { layersOf, partingSets, together, type LaidRow, type Layer } from './layers';
import { endStatesIn, statesNumbered, type NumberedState } from './numbered-states';

export const CODE = 'task.breaks-invariant';
/** Each trial runs the invariants on whole tables, so a large release is allowed fewer. */
const MAX_TRIALS = 2_000;
const MAX_ROWS_TRIED = 100_000_000;
const TOO_MANY = 'Too many end states had to be tried one by one against the invariants.';

interface Breach {
  invariant: Invariant;
  example: string;
}

/** What a state breaks, or why that is not known. */
type Outcome = readonly Breach[] | string;

const SOUND: Outcome = [];

/**
 * Tests the end states that some tasks' or episodes' results stand for. Running each invariant for each state
 * would take hours, so states are laid over the tables together, and a set that fails is halved.
 */
export async function breachesOf<Holder>(
  context: CheckContext,
  holders: readonly Holder[],
  results: ReadonlyMap<Holder, readonly CheckResult[]>,
  siteOf: (holder: Holder) => Site,
  report: (site: Site, clause: string) => CheckResult,
): Promise<CheckResult[]> {
  const { release, keys } = context;
  const outcomes = release.tables.warehouse.cache.memoize(
    [breachesOf, keys.state],
    () => new Map<number, Outcome>(),
  );
  const statesOf = (holder: Holder): number[] => endStatesIn(results.get(holder) ?? []);
  const numbers = unique(holders.flatMap(statesOf));
  const untested = numbers.filter((number) => !outcomes.has(number));
  const trials = new Trials(context, outcomes);
  for (const layer of await layersOf(statesNumbered(context, untested)))
    await trials.testLayer(layer);
  return holders.flatMap((holder) =>
    statesOf(holder).flatMap((number) => {
      const outcome = outcomes.get(number) ?? TOO_MANY;
      if (typeof outcome === 'string') return [skip([CODE], outcome, siteOf(holder).subject)];
      return outcome.map(({ invariant: { id, description }, example }) =>
        report(
          siteOf(holder),
          `breaks the invariant ${id}, as in ${example}.${description ? ` ${sentence(description)}` : ''}`,
        ),
      );
    }),
  );
}

export function taskBreach(site: Site, clause: string): CheckResult {
  return rawFinding(CODE, site, `The state that it expects ${clause}`);
}

export function episodeBreach(site: Site, clause: string): CheckResult {
  return rawFinding(CODE, site, `The state that this episode ends in ${clause}`, {
    severity: 'warning',
  });
}

class Trials {
  private count = 0;
  private rowsTried = 0;

  constructor(
    private readonly context: CheckContext,
    private readonly outcomes: Map<number, Outcome>,
  ) {}

  async testLayer(layer: Layer): Promise<void> {
    const held: Invariant[] = [];
    // One that fails or cannot run at the start is reported for itself.
    for (const invariant of this.context.release.invariants)
      if ((await resultsOfInvariant(this.context, invariant, layer.snapshot)).length === 0)
        held.push(invariant);
    await this.test(layer, held);
  }

  private async test(layer: Layer, invariants: readonly Invariant[]): Promise<void> {
    if (this.count >= MAX_TRIALS || this.rowsTried >= MAX_ROWS_TRIED) return;
    const { snapshot, numbers } = layer;
    if (numbers.length === 1) {
      for await (const state of this.read(numbers)) await this.testAlone(state, invariants);
      return;
    }
    const failing = await this.run(snapshot, await together(this.read(numbers), layer), invariants);
    const suspects = failing.map(({ invariant }) => invariant);
    const held = invariants.filter((one) => !suspects.includes(one));
    suspects.push(...(await this.masked(layer, held)));
    if (suspects.length === 0) {
      for (const number of numbers) this.outcomes.set(number, SOUND);
      return;
    }
    const middle = Math.ceil(numbers.length / 2);
    await this.test({ ...layer, numbers: numbers.slice(0, middle) }, suspects);
    await this.test({ ...layer, numbers: numbers.slice(middle) }, suspects);
  }

  private async testAlone(state: NumberedState, invariants: readonly Invariant[]): Promise<void> {
    const { snapshot, rows, isSeeded, number } = state;
    const failing = await this.run(snapshot, rows, invariants);
    const starting = rows.map((row) => ({ ...row, end: row.start }));
    const atStart =
      failing.length > 0 && isSeeded ? await this.run(snapshot, starting, invariants) : [];
    const own = failing.filter(
      ({ invariant }) => !atStart.some((one) => one.invariant === invariant),
    );
    const breaches = own.flatMap(({ invariant, example }) =>
      example === undefined ? [] : [{ invariant, example }],
    );
    const unknown = `The invariant ${own[0]?.invariant.id} cannot run on its end state.`;
    this.outcomes.set(number, own.length > 0 && breaches.length === 0 ? unknown : breaches);
  }

  /** The invariants that held on all the states only because their faults cancel. */
  private async masked(layer: Layer, held: readonly Invariant[]): Promise<Invariant[]> {
    if (held.length === 0) return [];
    const spent = { count: this.count, rowsTried: this.rowsTried };
    const { links } = this.context.release.tables;
    let left = held;
    for (const some of await partingSets(this.read(layer.numbers), links)) {
      const failing = await this.run(layer.snapshot, await together(this.read(some), layer), left);
      left = left.filter((one) => !failing.some(({ invariant }) => invariant === one));
    }
    // They belong to the trial of the whole set.
    this.count = spent.count;
    this.rowsTried = spent.rowsTried;
    return held.filter((one) => !left.includes(one));
  }

  private read(numbers: readonly number[]): AsyncGenerator<NumberedState> {
    return statesNumbered(this.context, numbers);
  }

  /** The invariants that do not hold. One that cannot run has no example. */
  private async run(
    snapshot: string,
    rows: readonly LaidRow[],
    invariants: readonly Invariant[],
  ): Promise<{ invariant: Invariant; example?: string | undefined }[]> {
    const { release, options } = this.context;
    const access = accessOf(this.context);
    const byTable = groupBy(rows, ({ table }) => table);
    const prefix = access.warehouse.newName();
    const tables = new Map<string, Table>();
    const failing = [];
    this.count += 1;
    try {
      for (const invariant of invariants) {
        const named = tablesMentioned(release, invariant.sql, snapshot);
        if (!named.some(({ table }) => byTable.has(table))) continue;
        await this.context.pause();
        const relations = [];
        for (const { name, table } of named) {
          const changed = (byTable.get(table) ?? []).map(({ key, end }) => ({ key, row: end }));
          const laid =
            tables.get(table) ??
            (await withOverlay(
              access.sql,
              `${prefix}_${tables.size}`,
              await release.tables.get(table, snapshot),
              changed,
            ));
          if (!tables.has(table)) this.rowsTried += laid.rows;
          tables.set(table, laid);
          relations.push(relationOver(name, laid));
        }
        const timeout = AbortSignal.timeout(options.invariantTimeoutMs ?? INVARIANT_TIMEOUT_MS);
        try {
          const signal = options.signal ? AbortSignal.any([timeout, options.signal]) : timeout;
          const { count, examples } = await rowsOf(
            await prepareWithInstants(access, invariant.sql, relations, signal),
          );
          if (count > 0) failing.push({ invariant, example: examples[0]?.text });
        } catch (error) {
          if (!(error instanceof InputError) && !timeout.aborted) throw error;
          failing.push({ invariant });
        }
      }
    } finally {
      await access.warehouse.drop(prefix);
    }
    return failing;
  }
}
