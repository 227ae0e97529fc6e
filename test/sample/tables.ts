import { addDays } from '../../lib/core/format/dates';
import type { JsonObject } from '../../lib/core/format/json';
import type { Invariant, TableSpec } from '../../lib/core/format/manifest';
import type { Random } from '../../lib/core/generate/random';
import { CATALOGUE, CURRENCY, DEPOTS, FIRM_NAMES, RISK_NOTES, TODAY, TRADES } from './catalogue';
import { chargesFor, hireRows, productId, type Hire } from './hires';

/** On credit hold, for the task whose dispatch is refused. */
const CUSTOMER_ON_HOLD = 'CUS-005';
const CUSTOMERS_IN_TASKS = 9;

export const TABLE_SPECS: Record<string, TableSpec> = {
  depots: { key: 'depot_id' },
  customers: {
    key: 'customer_id',
    version: 'version',
    links: { home_depot_id: 'depots' },
    hidden: ['risk_note'],
  },
  products: { key: 'product_id', version: 'version' },
  hires: {
    key: 'hire_id',
    version: 'version',
    links: { customer_id: 'customers', depot_id: 'depots', 'items[].product_id': 'products' },
  },
  charges: { key: 'charge_id', links: { hire_id: 'hires' } },
};

export const INVARIANTS: Invariant[] = [
  {
    id: 'stock-within-fleet',
    description: 'No product has fewer than none in stock, or more than the fleet holds.',
    sql: 'SELECT product_id FROM products WHERE in_stock < 0 OR in_stock > fleet_size',
  },
];

export interface Product extends JsonObject {
  product_id: string;
  in_stock: number;
}

export interface SampleTables {
  depots: JsonObject[];
  customers: JsonObject[];
  products: Product[];
  hires: Hire[];
  charges: JsonObject[];
}

export function sampleTables(random: Random): SampleTables {
  const customers = customerRows(random);
  const hires = hireRows(random, customers.length);
  const products = productRows(random, hires);
  return { depots: DEPOTS, customers, products, hires, charges: chargesFor(random, hires) };
}

/** By the end of the month the credit hold has been lifted, and two others have been put on. */
export function monthEndCustomers(customers: readonly JsonObject[]): JsonObject[] {
  const moved = [CUSTOMER_ON_HOLD, 'CUS-021', 'CUS-034'];
  return customers.map((customer) =>
    moved.some((id) => id === customer.customer_id)
      ? {
          ...customer,
          on_credit_hold: !customer.on_credit_hold,
          version: Number(customer.version) + 1,
        }
      : customer,
  );
}

function customerRows(random: Random): JsonObject[] {
  return Array.from({ length: FIRM_NAMES.length * TRADES.length }, (_, index) => {
    const firm = FIRM_NAMES[index % FIRM_NAMES.length] ?? '';
    const trade = TRADES[(index + Math.floor(index / FIRM_NAMES.length)) % TRADES.length] ?? '';
    const id = `CUS-${String(index + 1).padStart(3, '0')}`;
    const domain = `${firm}-${trade}`.toLowerCase().replaceAll(' ', '-');
    return {
      customer_id: id,
      name: `${firm} ${trade}`,
      home_depot_id: random.pick(DEPOTS).depot_id,
      key_account: id === 'CUS-007' || (index >= CUSTOMERS_IN_TASKS && random.chance(12)),
      on_credit_hold: id === CUSTOMER_ON_HOLD,
      credit_limit_cents: random.integer(15, 60) * 100_000,
      currency: CURRENCY,
      joined_on: addDays(TODAY, -random.integer(200, 2_400)),
      email: random.chance(85) ? `accounts@${domain}.example` : null,
      risk_note: id === CUSTOMER_ON_HOLD || random.chance(25) ? random.pick(RISK_NOTES) : null,
      version: random.integer(1, 6),
    };
  });
}

function productRows(random: Random, hires: readonly Hire[]): Product[] {
  const out = hires.filter(({ status }) => status === 'on_hire').flatMap(({ items }) => items);
  return CATALOGUE.map(([name, category, dollars, needsLicence], index) => {
    const id = productId(index + 1);
    const onHire = out
      .filter((item) => item.product_id === id)
      .reduce((total, { quantity }) => total + quantity, 0);
    const inStock = random.integer(4, 12);
    return {
      product_id: id,
      name,
      category,
      day_rate_cents: dollars * 100,
      currency: CURRENCY,
      needs_licence: needsLicence,
      fleet_size: inStock + onHire,
      in_stock: inStock,
      version: random.integer(3, 40),
    };
  });
}
