import { own } from '../../collections';
import { Spool, type Stash } from '../../files/spool';
import type { Crew, Hire } from '../../threads';
import type { Dossier } from '../domain';
import { customerTables } from '../plan/census';
import type { PastCustomer, Plan } from '../plan/plan';
import { DomainError } from '../rows/problems';
import {
  customerEncoder,
  ENCODE_CUSTOMERS,
  valuesIn,
  type Customer,
  type Encoded,
} from './encode-customers';
import type { ReleaseWriter } from './release-writer';

/** Making a row is about as much work as checking this much of a log. */
const BYTES_PER_ROW = 250;
const ROWS_PER_BATCH = 2_000;
/** Enough to keep the thread busy while a stage's tasks are made, when nothing is sent to it. */
const MOST_UNDER_WAY = 80;

/**
 * The tables' files. They grow side by side, so that each customer is made only once. For a large
 * release, a thread makes the past customers and encodes the files.
 */
export class TableFiles {
  private readonly files: { name: string; spool: Spool; rows: number }[];
  private readonly customers: Generator<PastCustomer | number, never>;
  private readonly perBatch: number;
  private readonly crew: Crew<Customer[], Encoded> | undefined;
  private readonly encode: (customers: Customer[]) => Promise<Encoded> | Encoded;
  private readonly underWay: Promise<Encoded>[] = [];
  private unanswered = 0;
  private batch: Customer[] = [];
  private isFinished = false;

  constructor(
    private readonly plan: Plan,
    stash: Stash | undefined,
    hire: Hire | undefined,
    private readonly advance: (rows: number) => void,
  ) {
    const { domain, spec, census } = plan;
    this.files = customerTables(domain).map(({ name }) => ({
      name,
      spool: new Spool(name, stash),
      rows: 0,
    }));
    this.customers = plan.customers();
    this.perBatch = (ROWS_PER_BATCH * (census.histories + plan.tasks)) / census.allRows;
    const host = { spec: () => Promise.resolve(spec) };
    const crew = hire?.(ENCODE_CUSTOMERS, host, census.allRows * BYTES_PER_ROW);
    this.crew = crew;
    this.encode = crew ? (batch) => crew.run(batch) : customerEncoder(domain, spec, plan.workshop);
  }

  /** The next task's rows, after those of the past customers who come before it. */
  async add(task: Dossier): Promise<void> {
    let next = this.customers.next().value;
    for (; typeof next !== 'number'; next = this.customers.next().value) await this.push(next);
    await this.push({ isSpare: false, values: valuesIn(this.plan.domain, task) });
  }

  /** After the last task, as many more past customers as the tables need. */
  async fill(): Promise<void> {
    while (!this.isFinished) {
      const next = this.customers.next().value;
      if (typeof next === 'number') throw new Error('A task has no rows yet.');
      await this.push(next);
    }
  }

  async end(): Promise<void> {
    await this.crew?.end();
  }

  /** Returns how many rows each has. */
  async write(writer: ReleaseWriter): Promise<Record<string, number>> {
    const counts = new Map<string, number>();
    for (const table of this.plan.domain.tables) {
      const file = this.files.find(({ name }) => name === table.name);
      const shared = own(this.plan.shared, table.name) ?? [];
      counts.set(table.name, file?.rows ?? shared.length);
      if (file) await writer.tableFile(table, file.rows, (await file.spool.file()).chunks());
      else await writer.table(table, shared);
    }
    return Object.fromEntries(counts);
  }

  private async push(customer: Customer): Promise<void> {
    // With few tasks to make, this thread would otherwise only wait for the other.
    const isBehind = this.unanswered > MOST_UNDER_WAY / 2;
    if (this.batch.push(isBehind ? this.made(customer) : customer) < this.perBatch) return;

    const encoded = Promise.resolve(this.encode(this.batch));
    this.batch = [];
    this.unanswered += 1;
    // Those that are never needed fail when the thread is ended.
    encoded.then(() => (this.unanswered -= 1)).catch(() => undefined);
    this.underWay.push(encoded);
    while (this.underWay.length > Math.min(this.unanswered, this.crew ? MOST_UNDER_WAY : 0)) {
      await this.keep();
    }
  }

  private made(customer: Customer): Customer {
    if ('values' in customer) return customer;
    const { domain, workshop } = this.plan;
    try {
      return { isSpare: customer.isSpare, values: valuesIn(domain, workshop.history(customer)) };
    } catch (error) {
      // If this customer is needed at all, the encoder meets the mistake.
      if (error instanceof DomainError) return customer;
      throw error;
    }
  }

  private async keep(): Promise<void> {
    const encoded = await this.underWay.shift();
    if (!encoded) return;
    if (encoded.problems) throw new DomainError(encoded.problems);
    this.isFinished = encoded.isFinished;
    for (const [at, file] of this.files.entries()) {
      const { pieces = [], rows = 0 } = encoded.tables[at] ?? {};
      for (const piece of pieces) await file.spool.writeBytes(piece);
      this.advance(rows - file.rows);
      file.rows = rows;
    }
  }
}
