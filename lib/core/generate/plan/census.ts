import { own } from '../../collections';
import type { Spec } from '../../format/spec';
import { formatCount } from '../../words';
import type { Domain, Dossier, TableDefinition } from '../domain';
import { DEFAULTS } from '../defaults';
import { refuse } from '../rows/problems';
import { countIn } from '../rows/table';

/** Past these, the census goes by their average. A task takes far longer to make than a history. */
const MOST_COUNTED = { tasks: 100, histories: 300 };
const MOST_TO_FILL = 40;

export interface Census {
  /** How many dossiers without a task bring every table to its least size. */
  histories: number;
  rows: Map<string, number>;
  allRows: number;
  isExact: boolean;
}

interface Population {
  tasks: number;
  leastHistories: number;
  scenario(index: number): Dossier;
  history(index: number): Dossier;
}

/** Those that are not shared. Counts and encoders both go by this order. */
export function customerTables({ tables }: Domain): TableDefinition[] {
  return tables.filter(({ fixedRows }) => fixedRows === undefined);
}

/** The rows of each of a customer's tables so far, against the least that the spec asks for. */
export class RowCounts {
  readonly tables: { name: string; least: number; rows: number }[];

  constructor(domain: Domain, spec: Spec) {
    this.tables = customerTables(domain).map(({ name }) => {
      const size = name === domain.mainTable ? (spec.size ?? DEFAULTS.size) : 0;
      return { name, least: Math.max(size, own(spec.tables, name)?.min_rows ?? 0), rows: 0 };
    });
  }

  get isShort(): boolean {
    return this.tables.some(({ least, rows }) => rows < least);
  }

  add(dossier: Dossier): Dossier {
    for (const table of this.tables) table.rows += countIn(dossier, table.name);
    return dossier;
  }
}

/** How many past customers it takes for each table to have a row, if it is to have any soon. */
export function historiesToFill(domain: Domain, history: Population['history']): number {
  let empty = customerTables(domain);
  let needed = 0;
  for (let index = 0; index < MOST_TO_FILL && empty.length > 0; index += 1) {
    const dossier = history(index);
    const still = empty.filter(({ name }) => countIn(dossier, name) === 0);
    if (still.length < empty.length) needed = index + 1;
    empty = still;
  }
  return needed;
}

/** Counts rows by making them, but no more than `sample` dossiers of a kind. */
export function takeCensus(
  domain: Domain,
  spec: Spec,
  sample: number,
  population: Population,
): Census {
  const counts = new RowCounts(domain, spec);
  const sampledTasks = Math.min(population.tasks, sample, MOST_COUNTED.tasks);
  for (let index = 0; index < sampledTasks; index += 1) counts.add(population.scenario(index));
  if (sampledTasks < population.tasks) {
    for (const table of counts.tables) table.rows *= population.tasks / sampledTasks;
  }
  const inTasks = counts.tables.map(({ rows }) => rows);

  let counted = 0;
  const isShort = (): boolean => counted < population.leastHistories || counts.isShort;
  for (; counted < Math.min(sample, MOST_COUNTED.histories) && isShort(); counted += 1) {
    counts.add(population.history(counted));
  }

  const tallies = counts.tables.map(({ name, least, rows }, at) => {
    const before = inTasks[at] ?? 0;
    const inHistory = rows - before;
    if (inHistory === 0 && rows < least && counted === MOST_COUNTED.histories) {
      const message = `the spec asks for ${formatCount(least)} of its rows, but none of ${counted} past customers has any`;
      refuse(['tables', name], message);
    }
    return { name, before, inHistory, shortfall: (least - before) / (inHistory || 1) };
  });
  const growth = Math.max(1, ...tallies.map(({ shortfall }) => shortfall));
  const rows = domain.tables.map(({ name, fixedRows }): [string, number] => {
    const { before = 0, inHistory = 0 } = tallies.find((tally) => tally.name === name) ?? {};
    return [name, fixedRows ?? Math.round(before + inHistory * growth)];
  });
  return {
    histories: Math.ceil(counted * growth),
    rows: new Map(rows),
    allRows: rows.reduce((sum, [, count]) => sum + count, 0),
    isExact: sampledTasks === population.tasks && !isShort(),
  };
}
