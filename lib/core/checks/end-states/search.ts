import { batches, groupBy } from '../../collections';
import { jsonEqual, token } from '../../format/json';
import type { Invariant } from '../../format/manifest';
import type { CheckContext } from '../context';
import { exampleOf, resultsOfInvariant, type FoundRow } from '../invariants';
import { causesOf, GROUPS } from './causes';
import { together, type Layer } from './layers';
import { layingFor, LAYINGS, OwnIds, storedIds, type Laying } from './new-ids';
import { statesNumbered, type NumberedState } from './numbered-states';
import { partingsOf, sharedKeys } from './partings';
import { runTrial, type Failure, type Trial } from './trial';

/** Each trial runs the invariants on whole tables, so a large release is allowed fewer. */
const MAX_TRIALS = 2_000;
const MAX_ROWS_TRIED = 100_000_000;
/** With fewer states, or fewer rows at fault, splitting is as quick as tracing. */
const WORTH_TRACING = { states: 32, rows: 8 };
const MAX_ROWS_TRACED = 50_000;
const CONTROLS = 3;

interface Breach {
  invariant: Invariant;
  example: string;
}

/** What a state breaks, or why that is not known. */
export type Outcome = readonly Breach[] | string;

const SOUND: Outcome = [];
export const TOO_MANY = 'Too many end states had to be tried one by one against the invariants.';

interface Fault {
  id: string;
  invariant: Invariant;
  row: FoundRow;
}

/** Undefined where they are not all known. */
function faultsIn(failing: readonly Failure[]): Fault[] | undefined {
  if (failing.some(({ rows }) => rows.length === 0 || rows.length === MAX_ROWS_TRACED))
    return undefined;
  return failing.flatMap(({ invariant, rows }) =>
    rows.map((row) => ({ id: token([invariant.id, invariant.sql, row]), invariant, row })),
  );
}

/**
 * Running each invariant for each state would take hours, so states are laid over the tables
 * together. Where a set fails, its faults are traced to their states, or else it is split.
 */
export class Search {
  private trials = 0;
  private rowsTried = 0;
  /** For the layer at hand, the states that are not sound. */
  private found = new Map<number, Outcome>();
  /** Absent where its ids are laid as they are written. */
  private ownIds: OwnIds | undefined;

  constructor(private readonly context: CheckContext) {}

  async outcomesOf(layers: readonly Layer[]): Promise<Map<number, Outcome>> {
    const outcomes = new Map<number, Outcome>();
    // The slowest way comes last, so that it cannot use up the trials that the others need.
    for (const laying of LAYINGS) {
      for (const layer of layers) {
        this.found = new Map();
        await this.tryLayer(layer, laying);
        for (const number of layer.numbers)
          outcomes.set(number, this.joined(outcomes.get(number), this.found.get(number)));
      }
    }
    return outcomes;
  }

  /** A breach is told even where another invariant could not be tried. */
  private joined(one = SOUND, other = SOUND): Outcome {
    if (one.length === 0 || other.length === 0) return one.length > 0 ? one : other;
    const { invariants } = this.context.release;
    const placeOf = ({ invariant }: Breach): number => invariants.indexOf(invariant);
    const breaches = [one, other].flatMap((each) => (typeof each === 'string' ? [] : each));
    return breaches.length > 0
      ? breaches.sort((left, right) => placeOf(left) - placeOf(right))
      : one;
  }

  private async tryLayer(layer: Layer, laying: Laying): Promise<void> {
    const { context } = this;
    const { snapshot, numbers, idColumns } = layer;
    const stored = idColumns.length > 0 ? await storedIds(context, snapshot) : new Set<string>();
    const held: Invariant[] = [];
    for (const invariant of context.release.invariants) {
      if (layingFor(invariant, idColumns, stored.size > 0) !== laying) continue;
      // One that fails or cannot run at the start is reported for itself.
      if ((await resultsOfInvariant(context, invariant, snapshot)).length === 0)
        held.push(invariant);
    }
    if (held.length === 0) return;
    if (laying === 'alone' || this.isSpent) return this.testEach(numbers, held);
    this.ownIds = laying === 'renamed' ? new OwnIds(stored) : undefined;
    const sets = await partingsOf(numbers, () => this.read(numbers), context.release.tables.links);
    for (const [index, set] of sets.entries()) {
      const { trials, rowsTried, found } = this;
      const [left, known] = [set.filter((number) => !found.has(number)), found.size];
      if (left.length > 0) await this.test({ ...layer, numbers: left }, held);
      // Sets that hold count as one trial of the whole layer.
      if (index > 0 && found.size === known) [this.trials, this.rowsTried] = [trials, rowsTried];
    }
  }

  private get isSpent(): boolean {
    return this.trials >= MAX_TRIALS || this.rowsTried >= MAX_ROWS_TRIED;
  }

  private async test(layer: Layer, invariants: readonly Invariant[]): Promise<void> {
    const { numbers } = layer;
    if (numbers.length === 1) {
      for await (const state of this.read(numbers)) await this.testAlone(state, invariants);
      return;
    }
    const failing = await this.runTogether(layer, numbers, invariants);
    const suspects = failing.map(({ invariant }) => invariant);
    if (suspects.length === 0 || (await this.trace(layer, failing, suspects))) return;
    for (const some of batches(numbers, Math.ceil(numbers.length / GROUPS))) {
      if (this.isSpent) for (const number of some) this.found.set(number, TOO_MANY);
      else await this.test({ ...layer, numbers: some }, suspects);
    }
  }

  /** Settles a whole set, if each of its faults comes from one state. */
  private async trace(
    layer: Layer,
    failing: readonly Failure[],
    invariants: readonly Invariant[],
  ): Promise<boolean> {
    const { numbers } = layer;
    const faults = faultsIn(failing) ?? [];
    if (numbers.length < WORTH_TRACING.states || faults.length < WORTH_TRACING.rows) return false;
    const causes = await causesOf(
      faults.map(({ id }) => id),
      numbers,
      async (some) =>
        this.isSpent
          ? undefined
          : faultsIn(await this.runTogether(layer, some, invariants))?.map(({ id }) => id),
    );
    if (!causes) return false;

    const shared = await sharedKeys(this.read(numbers), this.context.release.tables.links);
    const byState = groupBy(faults, ({ id }) => causes.get(id) ?? -1);
    const traced = new Map<number, Breach[]>();
    const doubted: number[] = [];
    for await (const state of this.read([...byState.keys()])) {
      const own = byState.get(state.number) ?? [];
      // The fault may be there from the start, or be a limit that others helped to pass.
      if (state.isSeeded || own.some(({ row }) => row.some(([, text]) => shared.has(text))))
        doubted.push(state.number);
      else traced.set(state.number, breachesIn(own, this.ownIds?.of(state.number, state.newIds)));
    }
    if (!(await this.holdsAlone(traced, invariants))) return false;
    for (const [number, breaches] of traced) this.found.set(number, breaches);
    await this.testEach(doubted, invariants);
    return true;
  }

  /** Tries a few of each invariant's, in case one fails only because states are together. */
  private async holdsAlone(
    traced: ReadonlyMap<number, Breach[]>,
    invariants: readonly Invariant[],
  ): Promise<boolean> {
    const examples = (outcome: Outcome = SOUND): string[] =>
      typeof outcome === 'string' ? [] : outcome.map(({ example }) => example);
    for (const invariant of invariants) {
      const blamed = [...traced].flatMap(([number, breaches]) =>
        breaches.some((one) => one.invariant === invariant) ? number : [],
      );
      const controls = blamed.filter((_, at) => at % Math.ceil(blamed.length / CONTROLS) === 0);
      for await (const state of this.read(controls)) {
        const alone = await this.outcomeAlone(state, invariants);
        if (!jsonEqual(examples(alone), examples(traced.get(state.number)))) return false;
      }
    }
    return true;
  }

  private async testEach(
    numbers: readonly number[],
    invariants: readonly Invariant[],
  ): Promise<void> {
    for await (const state of this.read(numbers)) {
      if (this.isSpent) this.found.set(state.number, TOO_MANY);
      else await this.testAlone(state, invariants);
    }
  }

  private async testAlone(state: NumberedState, invariants: readonly Invariant[]): Promise<void> {
    const outcome = await this.outcomeAlone(state, invariants);
    if (outcome.length > 0) this.found.set(state.number, outcome);
  }

  private async outcomeAlone(
    { snapshot, rows, isSeeded }: NumberedState,
    invariants: readonly Invariant[],
  ): Promise<Outcome> {
    const failing = await this.run({ snapshot, laid: [rows], invariants, limit: 1 });
    const laid = [rows.map((row) => ({ ...row, end: row.start }))];
    const atStart =
      failing.length > 0 && isSeeded
        ? await this.run({ snapshot, laid, invariants, limit: 1 })
        : [];
    const own = failing.filter(
      ({ invariant }) => !atStart.some((one) => one.invariant === invariant),
    );
    const breaches = own.flatMap(({ invariant, rows: [row] }) =>
      row ? [{ invariant, example: exampleOf(row) }] : [],
    );
    const unknown = `The invariant ${own[0]?.invariant.id} cannot run on its end state.`;
    return own.length > 0 && breaches.length === 0 ? unknown : breaches;
  }

  private read(numbers: readonly number[]): AsyncGenerator<NumberedState> {
    return statesNumbered(this.context, numbers);
  }

  private runTogether(
    layer: Layer,
    numbers: readonly number[],
    invariants: readonly Invariant[],
  ): Promise<Failure[]> {
    const laid = together(this.read(numbers), layer, this.ownIds);
    return this.run({ snapshot: layer.snapshot, laid, invariants, limit: MAX_ROWS_TRACED });
  }

  private async run(trial: Trial): Promise<Failure[]> {
    const { failing, rowsRead } = await runTrial(this.context, trial);
    this.trials += 1;
    this.rowsTried += rowsRead;
    return failing;
  }
}

/** Each invariant's first row, with the ids that the state wrote. */
function breachesIn(faults: readonly Fault[], ownIds = new Map<string, string>()): Breach[] {
  const written = new Map([...ownIds].map(([id, own]) => [own, id]));
  return [...groupBy(faults, ({ invariant }) => invariant)].map(([invariant, [first]]) => ({
    invariant,
    example: exampleOf((first?.row ?? []).map(([name, text]) => [name, written.get(text) ?? text])),
  }));
}
