import { Meter } from '../engine/cel/meter';
import { addDays } from '../format/dates';
import type { Spec } from '../format/spec';
import { Attempt, type Order } from './cases/attempt';
import { HARDNESS } from './cases/difficulty';
import { judge } from './cases/judge';
import { SharedSource } from './cases/rows';
import { State } from './cases/state';
import { finishOf } from './cases/verdict';
import { verify, type Case } from './cases/verify';
import { Workbench } from './cases/workbench';
import type { CompiledDomain } from './compile/domain';
import type { Variant } from './compile/families';
import { endingOf } from './compile/jobs';
import type { Policy } from './compile/policies';
import { writePolicies } from './compile/policy-text';
import type { Rule } from './compile/rules';
import type { PolicyDefinition, Scenario, Slot, Workshop as AtWork } from './domain';
import { variantsFor } from './plan/slots';
import { comprehension } from './play/comprehension';
import { Reader } from './play/reader';
import { Shift } from './play/shift';
import { itemAt, Random } from './random';
import { DomainError, refuse } from './rows/problems';
import type { Dossier, SharedRows } from './rows/table';
import type { CustomerOptions, World, WorldOptions } from './rows/world';

const MOST_ATTEMPTS = 40;
/** After these, another of the family's variants may do. */
const ATTEMPTS_AS_DEALT = 10;
/** After these, the rules seem to need a value that its column's formula does not give. */
const ATTEMPTS_BY_FORMULA = 6;

/** Makes the customers and the tasks of one spec from a domain file. */
export class Workshop implements AtWork {
  readonly policies: PolicyDefinition[];
  private readonly world: World;
  private readonly inForce: (rule: Rule) => boolean;
  private readonly possiblePolicies: Policy[];
  /** Before their totals. Rows are made against these, since the totals count the rows. */
  private readonly untotalled: SharedSource;
  private totalled: SharedSource | undefined;

  constructor(
    private readonly domain: CompiledDomain,
    private readonly spec: Spec,
    private readonly options: WorldOptions,
  ) {
    this.world = domain.schema.maker.world(options);
    this.untotalled = new SharedSource(this.world.shared());
    this.inForce = domain.inForceFor(spec);
    this.possiblePolicies = domain.policiesFor(spec);
    this.policies = writePolicies({
      policies: this.possiblePolicies,
      jobs: domain.jobs,
      inForce: this.inForce,
      render: (text, limits) => text.renderUnder(limits, this.world.anywhere),
    });
  }

  history(customer: CustomerOptions): Dossier {
    const draft = this.world.customer(customer);
    this.domain.history.play(draft);
    return draft.dossier();
  }

  async sharedRows(dossiers: Iterable<Dossier>, pause?: () => Promise<void>): Promise<SharedRows> {
    const { world } = this;
    await world.addUp(dossiers, pause);
    const rows = world.shared();
    if (world.hasTotals) this.totalled = new SharedSource(rows);
    return rows;
  }

  scenario(customer: CustomerOptions, slot: Slot, now: string): Scenario {
    const { schema, lookups } = this.domain;
    const made = this.make(customer, slot, now);
    const { terms, keys, start, later, description, decoy } = made;
    const { job } = terms;
    const { verdicts, expected, answer } = this.totalled
      ? judge(terms, new State(later?.rows ?? start, this.totalled), keys)
      : made.judgement;
    const finish = finishOf(verdicts);
    if (finish.outcome !== slot.outcome) {
      const { path = job.path } = verdicts.find(({ rule }) => rule)?.rule ?? {};
      refuse(path, 'whether a rule holds must not depend on how large a total comes out');
    }
    const briefing = { ...terms, asked: description ?? keys, decoy };
    const comprehend = comprehension(
      schema,
      later ? [start, later.rows] : [start],
      this.untotalled,
    );
    return {
      rows: (table) => start.rows(table),
      instruction: made.instruction,
      policies: made.policies.map(({ id }) => id),
      finish,
      expected,
      answer,
      events: made.events,
      isUnguarded: verdicts.some(({ rule }) => rule && !rule.isEnforced),
      path: endingOf(job, verdicts[0]?.outcome ?? job.outcome).path,
      play: (agent, desk) =>
        new Shift(agent, briefing, desk, new Reader(desk, schema, lookups, comprehend)).work(),
    };
  }

  private make(customer: CustomerOptions, slot: Slot, now: string): Case {
    const { variant: dealt, twin } = slot;
    // What the file asks for by name must be possible, or it would silently be left out.
    const isOpen = dealt.breaksMore > 0 || dealt.needsTwoCurrencies;
    const others = variantsFor(slot).filter(
      (one) => isOpen || one === dealt || (one.breaks[0] && one.breaks[0] === dealt.breaks[0]),
    );
    // The cause that comes up most is the one to tell.
    const failures = new Map<string, { error: DomainError; count: number }>();
    for (let number = 0; number < MOST_ATTEMPTS; number += 1) {
      const meter = new Meter(String);
      try {
        const tried = number < ATTEMPTS_AS_DEALT || twin ? dealt : itemAt(others, number);
        return this.attempt(customer, slot, tried, { number, now, meter });
      } catch (error) {
        if (!(error instanceof DomainError) || meter.interruption) throw error;
        failures.set(error.message, {
          error,
          count: (failures.get(error.message)?.count ?? 0) + 1,
        });
      }
    }
    throw itemAt(
      [...failures.values()].sort((left, right) => right.count - left.count),
      0,
    ).error;
  }

  private attempt(
    customer: CustomerOptions,
    { complications, twin }: Slot,
    variant: Variant,
    { number, now, meter }: { number: number; now: string; meter: Meter },
  ): Case {
    const { name, identity = name } = customer;
    const draft = this.world.customer({
      ...customer,
      name: [...name, number],
      identity: [...identity, number],
    });
    const randomFor = (use: string): Random =>
      Random.named(this.options.seed, ...name, number, use);
    const shared = this.untotalled;
    const bench = new Workbench({
      draft,
      subject: variant.job.subject,
      shared,
      random: randomFor('rows'),
      meter,
      now,
      mayContradict: number >= ATTEMPTS_BY_FORMULA,
      play: (tool, args, path) => {
        this.domain.history.call(draft, tool, args, { at: addDays(now, -1), path });
      },
    });
    const order: Order = {
      variant,
      complications,
      hasTwin: twin !== undefined,
      policies: this.possiblePolicies,
      interruptions: this.domain.interruptions,
      inForce: this.inForce,
      hardness: HARDNESS[this.spec.difficulty ?? 'medium'],
      playHistory: () => this.domain.history.play(draft),
    };
    // Each of two twins verifies both, so that they succeed at the same attempt.
    const sound = { ...variant, breaks: [], isDisputed: false, outcome: variant.job.outcome };
    const cases = new Attempt(bench, order, number).sketches().map((sketch, side) =>
      verify(sketch, side === 0 ? order : { ...order, variant: sound }, {
        shared,
        now,
        random: randomFor('wording'),
      }),
    );
    return itemAt(cases, twin?.breaks === false ? 1 : 0);
  }
}
