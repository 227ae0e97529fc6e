import type { Bytes } from '../../bytes';
import type { Json } from '../../format/json';
import type { Spec } from '../../format/spec';
import type { ShapeProblem } from '../../format/values';
import type { ThreadJob } from '../../threads';
import type { Domain, Dossier, Workshop } from '../domain';
import { domainNamed } from '../domains';
import { customerTables, RowCounts } from '../plan/census';
import { formatOf } from '../plan/conflicts';
import { worldOptionsOf, type PastCustomer } from '../plan/plan';
import { DomainError } from '../rows/problems';
import { TableEncoder, valuesOf } from './table-bytes';

/** For each of the customers' tables in turn, its rows' values. */
type Values = Json[][][];

/** One whose rows are made, or one whose rows are still to make. */
export type Customer = { isSpare: boolean; values: Values } | PastCustomer;

export interface Encoded {
  /** For each of the customers' tables in turn, the next of its file, and its rows so far. */
  tables: { pieces: Bytes[]; rows: number }[];
  /** The files have their ends, and later customers are left out. */
  isFinished: boolean;
  /** An error would lose its place in the domain on the way from a thread. */
  problems?: ShapeProblem[];
}

export const ENCODE_CUSTOMERS: ThreadJob<Customer[], Encoded, { spec(): Promise<Spec> }> = {
  name: 'encode customers',
  // A file's row groups run across customers.
  mostThreads: 1,
  async start(host) {
    const spec = await host.spec();
    const domain = domainNamed(spec.domain);
    if (!domain) throw new Error('There is no such domain.');
    return customerEncoder(domain, spec, await domain.open(spec, worldOptionsOf(domain, spec)));
  },
};

export function valuesIn(domain: Domain, dossier: Dossier): Values {
  const tables = customerTables(domain);
  // All tables are listed before any is read, since that numbers their rows.
  const listed = tables.map(({ name }) => dossier.unwritten?.(name));
  return tables.map(
    (table, at) =>
      listed[at]?.map((row) => row.list()) ?? valuesOf(table, dossier.rows(table.name)),
  );
}

/** Takes customers in the order of their ids, up to the first spare one that no table needs. */
export function customerEncoder(
  domain: Domain,
  spec: Spec,
  workshop: Workshop,
): (customers: Customer[]) => Encoded {
  const counts = new RowCounts(domain, spec);
  const encoders = customerTables(domain).map(
    (table) => new TableEncoder(formatOf(table, spec), table),
  );
  let isFinished = false;

  const piecesOf = (customer: Customer): Bytes[][] => {
    if (isFinished) return [];
    isFinished = customer.isSpare && !counts.isShort;
    if (isFinished) return encoders.map((encoder) => encoder.finish());
    const values =
      'values' in customer ? customer.values : valuesIn(domain, workshop.history(customer));
    counts.tables.forEach((table, at) => (table.rows += values[at]?.length ?? 0));
    return encoders.map((encoder, at) => encoder.add(values[at] ?? []));
  };

  return (customers) => {
    try {
      const pieces = customers.map(piecesOf);
      const tables = encoders.map(({ rows }, at) => ({
        pieces: pieces.flatMap((ofCustomer) => ofCustomer[at] ?? []),
        rows,
      }));
      return { tables, isFinished };
    } catch (error) {
      if (error instanceof DomainError) return { tables: [], isFinished, problems: error.problems };
      throw error;
    }
  };
}
