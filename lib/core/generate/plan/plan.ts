import { addDays } from '../../format/dates';
import type { Spec } from '../../format/spec';
import type { Task } from '../../format/task';
import type { Circumstances, Domain, Dossier, Scenario, SharedRows } from '../domain';
import { DEFAULTS, domainNamed, episodesOf } from '../domains';
import { itemAt, Random } from '../random';
import { daysBetween, officeTime } from '../values';
import { takeCensus, type Census } from './census';
import { refusalOf, specConflicts } from './conflicts';
import { solveMix, type MixCell } from './mix';
import { currenciesOf, dealSlots, possibleFamilies, sharesOf } from './slots';
import { taskOf } from './task';

/** Tasks alone can fill `size`, but only past customers have facilities or a ledger. */
const LEAST_HISTORIES = 12;

export interface PlannedTask {
  index: number;
  scenario: Scenario;
  /** Without its reference, which only playing it can give. */
  task: Task;
}

/** A possible spec, worked out so far that any dossier or task can be made alone, at any time. */
export class Plan {
  readonly domain: Domain;
  readonly name: string;
  readonly seed: string;
  readonly tasks: number;
  readonly episodes: number;
  readonly mix: MixCell[];
  readonly census: Census;
  readonly shared: SharedRows = {};
  private readonly currencies: string[];
  private readonly slots;

  /** `sample` limits how many dossiers are counted, which makes the census an estimate. */
  constructor(
    readonly spec: Spec,
    sample = Infinity,
  ) {
    const conflicts = specConflicts(spec);
    const domain = domainNamed(spec.domain);
    if (!domain || conflicts.length > 0) throw refusalOf('The spec', conflicts);
    this.domain = domain;
    this.name = spec.name ?? `${domain.title} pilot`;
    this.seed = String(spec.seed ?? DEFAULTS.seed);
    this.tasks = spec.tasks ?? DEFAULTS.tasks;
    this.episodes = episodesOf(spec);
    this.currencies = currenciesOf(domain, spec);

    const families = possibleFamilies(domain, spec);
    this.mix = solveMix(families, domain.outcomes, sharesOf(spec), this.tasks) ?? [];
    this.slots = dealSlots(this.mix, spec, Random.named(this.seed, 'slots'));
    this.census = takeCensus(domain, spec, sample, {
      tasks: this.tasks,
      leastHistories: Math.max(LEAST_HISTORIES, this.currencies.length),
      scenario: (index) => this.taskAt(index, 0).scenario,
      history: (index) => this.history(index, 0),
    });
    this.shared = domain.sharedRows(this.dossiers(sample));
  }

  task(index: number): PlannedTask {
    return this.taskAt(index, this.positionOf(index));
  }

  /** In the order of their ids, with the tasks spread evenly through the history. */
  *dossiers(most = Infinity): Generator<Dossier> {
    let tasks = 0;
    const count = Math.min(most, this.tasks + this.census.histories);
    for (let position = 0; position < count; position += 1) {
      if (tasks < this.tasks && position === this.positionOf(tasks)) {
        yield this.taskAt(tasks, position).scenario;
        tasks += 1;
      } else {
        yield this.history(position - tasks, position);
      }
    }
  }

  private positionOf(task: number): number {
    return task + Math.floor((task * this.census.histories) / this.tasks);
  }

  private taskAt(index: number, position: number): PlannedTask {
    const { from, to } = this.spec.dates ?? DEFAULTS.dates;
    const random = Random.named(this.seed, 'task', index);
    const today = addDays(from, random.integer(0, daysBetween(from, to)));
    const now = officeTime(today, random);
    const slot = itemAt(this.slots, index);
    const circumstances = this.circumstances(random, index, position, today);
    const scenario = this.domain.scenario(circumstances, slot, now);
    const id = `TASK-${String(index + 1).padStart(Math.max(4, String(this.tasks).length), '0')}`;
    return { index, scenario, task: taskOf(this.domain, scenario, slot, { id, now }) };
  }

  private history(index: number, position: number): Dossier {
    const { from } = this.spec.dates ?? DEFAULTS.dates;
    const random = Random.named(this.seed, 'history', index);
    return this.domain.history(this.circumstances(random, index, position, from));
  }

  private circumstances(
    random: Random,
    index: number,
    position: number,
    today: string,
  ): Circumstances {
    const { currencies, shared } = this;
    return { random, position, today, shared, currencies, currency: itemAt(currencies, index) };
  }
}
