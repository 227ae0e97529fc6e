import { addDays } from '../../format/dates';
import type { Spec } from '../../format/spec';
import type { Task } from '../../format/task';
import type { Domain, Dossier, Scenario, SharedRows, Slot, Workshop } from '../domain';
import { DEFAULTS } from '../defaults';
import { domainNamed, episodesOf } from '../domains';
import { itemAt, Random } from '../random';
import type { CustomerOptions, WorldOptions } from '../rows/world';
import { daysBetween, officeTime, toWeekday } from '../values';
import { historiesToFill, RowCounts, takeCensus, type Census } from './census';
import { refusalOf, specConflicts } from './conflicts';
import type { MixCell } from './mix';
import { currenciesOf, dealSlots, mixOf } from './slots';
import { taskOf } from './task';

/** Tasks alone can fill `size`, but only past customers have facilities or a ledger. */
const LEAST_HISTORIES = 12;
/** The share of an estimated number of histories that is spread among the tasks. The rest follow. */
const SURELY_NEEDED = 0.85;

export interface PastCustomer extends CustomerOptions {
  /** It is needed only if a table is still short of rows. */
  isSpare: boolean;
}

export interface PlannedTask {
  index: number;
  slot: Slot;
  scenario: Scenario;
  /** Without its reference, which only playing it can give. */
  task: Task;
}

export function worldOptionsOf(domain: Domain, spec: Spec): WorldOptions {
  return {
    seed: String(spec.seed ?? DEFAULTS.seed),
    currencies: currenciesOf(domain, spec),
    today: (spec.dates ?? DEFAULTS.dates).from,
  };
}

interface PlanOptions {
  /** Limits how many dossiers are made, which makes the totals an estimate. */
  sample?: number;
  /** Tasks besides those that the spec's mix deals. */
  extra?: Slot[];
  /** Totals take a pass over every customer, in which this lets the host hear that it should stop. */
  pause?: () => Promise<void>;
}

/** A possible spec, worked out so far that any dossier or task can be made alone, at any time. */
export class Plan {
  readonly name: string;
  readonly seed: string;
  readonly tasks: number;
  readonly episodes: number;
  readonly mix: MixCell[];
  readonly census: Census;
  shared: SharedRows = {};
  private readonly leastHistories: number;
  private readonly currencies: string[];
  private readonly slots: Slot[];

  static async of(
    spec: Spec,
    { sample = Infinity, extra = [], pause }: PlanOptions = {},
  ): Promise<Plan> {
    const conflicts = specConflicts(spec);
    const domain = domainNamed(spec.domain);
    if (!domain || conflicts.length > 0) throw refusalOf('The spec', conflicts);
    const workshop = await domain.open(spec, worldOptionsOf(domain, spec));
    const plan = new Plan(spec, domain, workshop, sample, extra);
    plan.shared = await workshop.sharedRows(plan.dossiers(sample), pause);
    return plan;
  }

  private constructor(
    readonly spec: Spec,
    readonly domain: Domain,
    readonly workshop: Workshop,
    sample: number,
    extra: Slot[],
  ) {
    this.name = spec.name ?? `${domain.title} pilot`;
    this.seed = String(spec.seed ?? DEFAULTS.seed);
    this.tasks = (spec.tasks ?? DEFAULTS.tasks) + extra.length;
    this.episodes = episodesOf(spec);
    this.currencies = currenciesOf(domain, spec);
    this.mix = mixOf(domain, spec) ?? [];
    this.slots = dealSlots(this.mix, spec, Random.named(this.seed, 'slots')).concat(extra);
    const history = (index: number): Dossier => workshop.history(this.pastCustomer(index, 0));
    this.leastHistories = Math.max(
      LEAST_HISTORIES,
      this.currencies.length,
      historiesToFill(domain, history),
    );
    this.census = takeCensus(domain, spec, sample, {
      tasks: this.tasks,
      leastHistories: this.leastHistories,
      scenario: (index) => this.taskAt(index, index).scenario,
      history,
    });
  }

  task(index: number): PlannedTask {
    return this.taskAt(index, this.positionOf(index));
  }

  /** In the order of their ids. */
  *dossiers(most = Infinity): Generator<Dossier> {
    const counts = new RowCounts(this.domain, this.spec);
    const customers = this.customers();
    for (let made = 0; made < most; made += 1) {
      const next = customers.next().value;
      if (typeof next === 'number') yield counts.add(this.task(next).scenario);
      else if (next.isSpare && !counts.isShort) return;
      else yield counts.add(this.workshop.history(next));
    }
  }

  /** In the order of their ids, and without end. One with a task is given as the task's index. */
  *customers(): Generator<PastCustomer | number, never> {
    let task = 0;
    for (let position = 0; ; position += 1) {
      const index = position - task;
      const isSpare = task === this.tasks && index >= this.leastHistories;
      if (task < this.tasks && position === this.positionOf(task)) yield task++;
      else yield { ...this.pastCustomer(index, position), isSpare };
    }
  }

  /** The tasks are spread evenly through the history. */
  private positionOf(task: number): number {
    const { histories, isExact } = this.census;
    return task + Math.floor((task * histories * (isExact ? 1 : SURELY_NEEDED)) / this.tasks);
  }

  private taskAt(index: number, position: number): PlannedTask {
    const { from, to } = this.spec.dates ?? DEFAULTS.dates;
    const slot = itemAt(this.slots, index);
    // Twins are drawn from the same numbers, but for who the customer is.
    const drawn = slot.twin?.breaks === false ? slot.twin.index : index;
    const random = Random.named(this.seed, 'day', drawn);
    const days = toWeekday(from, () => random.integer(0, daysBetween(from, to)));
    const today = addDays(from, days);
    const now = officeTime(today, random);
    const currency = itemAt(this.currencies, drawn);
    const customer = {
      name: ['task', drawn],
      identity: ['task', index],
      position,
      today,
      currency,
    };
    const scenario = this.workshop.scenario(customer, slot, now);
    const names = { id: this.taskId(index), now, twin: slot.twin && this.taskId(slot.twin.index) };
    return { index, slot, scenario, task: taskOf(this.domain, scenario, slot, names) };
  }

  private taskId(index: number): string {
    return `TASK-${String(index + 1).padStart(Math.max(4, String(this.tasks).length), '0')}`;
  }

  private pastCustomer(index: number, position: number): CustomerOptions {
    const { from: today } = this.spec.dates ?? DEFAULTS.dates;
    const currency = itemAt(this.currencies, index);
    return { name: ['history', index], position, today, currency };
  }
}
