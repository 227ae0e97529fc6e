import { getOrInsert } from '../../collections';
import { Draft, type Circumstances } from './draft';
import type { Fake } from './faker';
import { hint, refuse } from './problems';
import type { Row } from './row';
import type { Schema } from './schema';
import { seedOf } from './seeds';
import type { Cell, Dossier, SharedRows, Table } from './table';

/** Well within the stack of any engine. */
const MOST_DEPTH = 100;
const CUSTOMERS_PER_PAUSE = 200;

/** A cell, or a step of the history. */
type Computed = Pick<Cell, 'path' | 'isTotalled'>;

export interface WorldOptions {
  seed: string;
  currencies: readonly string[];
  /** What the shared tables count days from. */
  today: string;
}

export interface CustomerOptions extends Circumstances {
  /** All its random values follow from this, as `['task', 7]`. */
  name: readonly (string | number)[];
  /** Where given, the texts of the customer's own row follow from this instead. */
  identity?: readonly (string | number)[] | undefined;
}

/** The rows of one seed: the shared tables, and any one customer without the others. */
export class World {
  readonly common: Draft;
  readonly currencies: readonly string[];
  /** The shared rows have all been made. */
  isSettled = false;
  /** For a row that is needed only for its world. */
  readonly anywhere: Row;
  /** One that was thrown inside the expression now running. */
  refusal: Error | undefined;
  /** The shared rows before their totals, which is how customers' rows must see them. */
  untotalled: SharedRows | undefined;
  private totals = new Map<Cell, Map<unknown, number>>();
  private computing: Computed | undefined;
  private depth = 0;

  constructor(
    readonly schema: Schema,
    private readonly options: WorldOptions,
    readonly fake: Fake,
  ) {
    const { seed, currencies, today } = options;
    const circumstances = { position: 0, today, currency: currencies[0] ?? 'USD' };
    const common = seedOf(seed, 'shared');
    this.currencies = currencies;
    this.common = new Draft(this, schema.top, circumstances, common, common);
    this.anywhere = this.common.top;
  }

  get hasTotals(): boolean {
    return this.schema.totals.length > 0;
  }

  table(name: string): Table {
    const { tables } = this.schema;
    const table = tables.get(name);
    return table ?? refuse(['tables'], `there is no table "${name}"${hint(name, tables.keys())}`);
  }

  customer({ name, identity = name, ...circumstances }: CustomerOptions): Draft {
    const { seed } = this.options;
    const own = seedOf(seed, ...name);
    const called = identity === name ? own : seedOf(seed, ...identity);
    return new Draft(this, this.schema.customer, circumstances, own, called);
  }

  /** Totals are 0 until they have been added up. */
  shared(): SharedRows {
    const rows = this.common.dossier();
    const tables = [...this.schema.tables.values()].filter(({ isShared }) => isShared);
    const shared = Object.fromEntries(tables.map(({ name }) => [name, rows.rows(name)]));
    this.isSettled = true;
    this.untotalled ??= shared;
    return shared;
  }

  /** Reads the dossiers only if there are totals. `pause` lets the host hear that it should stop. */
  async addUp(dossiers: Iterable<Dossier>, pause?: () => Promise<void>): Promise<void> {
    if (!this.hasTotals) return;
    const totals = new Map<Cell, Map<unknown, number>>();
    let count = 0;
    for (const dossier of dossiers) {
      for (const { cell, parts } of this.schema.totals) {
        const sums = getOrInsert(totals, cell, () => new Map<unknown, number>());
        for (const [key, part] of parts(dossier, this)) sums.set(key, (sums.get(key) ?? 0) + part);
      }
      if ((count += 1) % CUSTOMERS_PER_PAUSE === 0) await pause?.();
    }
    this.totals = totals;
    this.common.forget();
  }

  total(cell: Cell, row: Row): number {
    return this.totals.get(cell)?.get(row.key) ?? 0;
  }

  /** Returns the cell that was being worked out, for `leave`. */
  enter(cell: Computed): Computed | undefined {
    if (this.depth >= MOST_DEPTH) {
      refuse(cell.path, `it depends on a chain of more than ${MOST_DEPTH} values`);
    }
    const outer = this.computing;
    this.depth += 1;
    this.computing = cell;
    return outer;
  }

  leave(outer: Computed | undefined): void {
    this.depth -= 1;
    this.computing = outer;
  }

  noteTotal(total: Cell): void {
    const { computing } = this;
    if (!computing || computing.isTotalled) return;
    const [section, table] = computing.path;
    if (section !== 'tables' || !this.table(String(table)).isShared) {
      refuse(computing.path, `it cannot depend on ${total.name}, which totals all customers' rows`);
    }
    computing.isTotalled = true;
  }
}
