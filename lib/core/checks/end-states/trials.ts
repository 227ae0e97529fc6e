import { groupBy } from '../../collections';
import { InputError } from '../../errors';
import { token } from '../../format/json';
import type { Invariant } from '../../format/manifest';
import { relationOver, tablesMentioned } from '../../query/relations';
import { prepareWithInstants } from '../../query/with-instants';
import { accessOf } from '../../release/context';
import { withOverlay } from '../../tables/overlay';
import type { Table } from '../../tables/table-store';
import type { CheckContext } from '../context';
import {
  exampleOf,
  firstRows,
  INVARIANT_TIMEOUT_MS,
  resultsOfInvariant,
  type FoundRow,
} from '../invariants';
import { causesOf } from './causes';
import { partingSets, sharedKeys, together, unrenamed, type LaidRow, type Layer } from './layers';
import { statesNumbered, type NumberedState } from './numbered-states';

/** Each trial runs the invariants on whole tables, so a large release is allowed fewer. */
const MAX_TRIALS = 2_000;
const MAX_ROWS_TRIED = 100_000_000;
/** With fewer states, or fewer rows at fault, halving is as quick as tracing. */
const WORTH_TRACING = { states: 16, rows: 8 };
const MAX_ROWS_TRACED = 50_000;

interface Breach {
  invariant: Invariant;
  example: string;
}

/** What a state breaks, or why that is not known. */
export type Outcome = readonly Breach[] | string;

const SOUND: Outcome = [];

/** An invariant that does not hold. One that cannot run has no rows. */
interface Failure {
  invariant: Invariant;
  rows: FoundRow[];
}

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
 * together. Where a set fails, its faults are traced to their states, or else it is halved.
 */
export class Trials {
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

  private get isSpent(): boolean {
    return this.count >= MAX_TRIALS || this.rowsTried >= MAX_ROWS_TRIED;
  }

  private async test(layer: Layer, invariants: readonly Invariant[]): Promise<void> {
    if (this.isSpent) return;
    const { numbers } = layer;
    if (numbers.length === 1) {
      for await (const state of this.read(numbers)) await this.testAlone(state, invariants);
      return;
    }
    const failing = await this.runTogether(layer, numbers, invariants);
    const suspects = failing.map(({ invariant }) => invariant);
    const held = invariants.filter((one) => !suspects.includes(one));
    suspects.push(...(await this.masked(layer, held)));
    if (suspects.length === 0) {
      for (const number of numbers) this.outcomes.set(number, SOUND);
      return;
    }
    if (await this.trace(layer, failing, suspects)) return;
    const middle = Math.ceil(numbers.length / 2);
    await this.test({ ...layer, numbers: numbers.slice(0, middle) }, suspects);
    await this.test({ ...layer, numbers: numbers.slice(middle) }, suspects);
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
    const byState = groupBy(faults, ({ id }) => causes.get(id));
    for await (const state of this.read(numbers)) {
      const { number, isSeeded } = state;
      const own = byState.get(number) ?? [];
      // The fault may be there from the start, or be a limit that others helped to pass.
      if (own.some(({ row }) => isSeeded || row.some(([, text]) => shared.has(text)))) {
        if (!this.isSpent) await this.testAlone(state, invariants);
        continue;
      }
      const breaches = invariants.flatMap((invariant) => {
        const row = own.find((fault) => fault.invariant === invariant)?.row;
        if (!row) return [];
        return {
          invariant,
          example: exampleOf(row.map(([name, text]) => [name, unrenamed(text, number)])),
        };
      });
      this.outcomes.set(number, breaches);
    }
    return true;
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
    const breaches = own.flatMap(({ invariant, rows: [row] }) =>
      row ? [{ invariant, example: exampleOf(row) }] : [],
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
      const failing = await this.runTogether(layer, some, left);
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

  private async runTogether(
    layer: Layer,
    numbers: readonly number[],
    invariants: readonly Invariant[],
  ): Promise<Failure[]> {
    return this.run(
      layer.snapshot,
      await together(this.read(numbers), layer),
      invariants,
      MAX_ROWS_TRACED,
    );
  }

  private async run(
    snapshot: string,
    rows: readonly LaidRow[],
    invariants: readonly Invariant[],
    limit = 1,
  ): Promise<Failure[]> {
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
          const query = await prepareWithInstants(access, invariant.sql, relations, signal);
          const found = await firstRows(query, await query.columns(), limit);
          if (found.length > 0) failing.push({ invariant, rows: found });
        } catch (error) {
          if (!(error instanceof InputError) && !timeout.aborted) throw error;
          failing.push({ invariant, rows: [] });
        }
      }
    } finally {
      await access.warehouse.drop(prefix);
    }
    return failing;
  }
}
