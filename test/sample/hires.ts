import { addDays } from '../../lib/core/format/dates';
import type { JsonObject } from '../../lib/core/format/json';
import type { Random } from '../../lib/core/generate/random';
import { CATALOGUE, CURRENCY, DEPOTS, MONTH_END, TODAY } from './catalogue';

const HIRES = 300;
const FIRST_HIRE = 1001;

type Status = 'reserved' | 'on_hire' | 'returned' | 'cancelled';

export interface Hire extends JsonObject {
  hire_id: string;
  customer_id: string;
  status: Status;
  items: { product_id: string; quantity: number }[];
  starts_on: string;
  due_on: string;
  day_rate_cents: number;
  total_cents: number;
}

interface Booking {
  customer: number;
  status: Status;
  /** Quantities, by the product's number in the catalogue. */
  items: Record<number, number>;
  startsOn: string;
  days: number;
}

/** The hires that the tasks are about come first, so that they do not depend on the seed. */
const STAGED: Booking[] = [
  { customer: 1, status: 'reserved', items: { 1: 1, 9: 1 }, startsOn: TODAY, days: 5 },
  { customer: 2, status: 'reserved', items: { 5: 2 }, startsOn: TODAY, days: 4 },
  { customer: 3, status: 'on_hire', items: { 12: 1, 18: 2 }, startsOn: '2026-05-05', days: 7 },
  { customer: 4, status: 'reserved', items: { 2: 1, 11: 1 }, startsOn: TODAY, days: 10 },
  { customer: 5, status: 'reserved', items: { 15: 1, 17: 1 }, startsOn: TODAY, days: 3 },
  { customer: 7, status: 'reserved', items: { 6: 1, 14: 2 }, startsOn: TODAY, days: 14 },
  { customer: 8, status: 'on_hire', items: { 19: 1 }, startsOn: '2026-05-06', days: 6 },
  { customer: 8, status: 'on_hire', items: { 7: 2 }, startsOn: '2026-05-04', days: 14 },
  { customer: 5, status: 'reserved', items: { 16: 1 }, startsOn: MONTH_END, days: 2 },
];

export function productId(number: number): string {
  return `EQ-${String(number).padStart(2, '0')}`;
}

export function hireRows(random: Random, customers: number): Hire[] {
  return Array.from({ length: HIRES }, (_, index) =>
    hireRow(random, FIRST_HIRE + index, STAGED[index] ?? randomBooking(random, customers)),
  );
}

function randomBooking(random: Random, customers: number): Booking {
  const days = random.pick([1, 2, 3, 3, 5, 5, 7, 10, 14]);
  const offset = random.integer(-75, 12);
  const items: Booking['items'] = {};
  for (let count = random.integer(1, 3); count > 0; count -= 1) {
    items[random.integer(1, CATALOGUE.length)] = random.pick([1, 1, 1, 2]);
  }
  let status: Status = offset + days < 0 ? 'returned' : 'on_hire';
  if (offset >= 0) status = 'reserved';
  if (random.chance(6)) status = 'cancelled';
  // The first customers keep just their staged hires, so that a task can name one by its kit.
  const customer = random.integer(STAGED.length, customers);
  return { customer, status, items, startsOn: addDays(TODAY, offset), days };
}

function hireRow(random: Random, number: number, booking: Booking): Hire {
  const { customer, status, startsOn, days } = booking;
  const lines = Object.entries(booking.items).map(([product, quantity]) => ({
    product: Number(product),
    quantity,
  }));
  const dayRate = lines.reduce(
    (total, { product, quantity }) => total + (CATALOGUE[product - 1]?.[2] ?? 0) * 100 * quantity,
    0,
  );
  const hasLeft = status === 'on_hire' || status === 'returned';
  const time = `0${random.integer(6, 9)}:${random.integer(10, 59)}:00`;
  return {
    hire_id: `H-${number}`,
    customer_id: `CUS-${String(customer).padStart(3, '0')}`,
    depot_id: DEPOTS[customer % DEPOTS.length]?.depot_id ?? null,
    status,
    items: lines.map(({ product, quantity }) => ({ product_id: productId(product), quantity })),
    starts_on: startsOn,
    due_on: addDays(startsOn, days),
    day_rate_cents: dayRate,
    total_cents: dayRate * days,
    currency: CURRENCY,
    dispatched_at: hasLeft ? `${startsOn}T${time}Z` : null,
    hold_reason: null,
    version: { reserved: 1, cancelled: 2, on_hire: 2, returned: 3 }[status] + random.integer(0, 1),
  };
}

/** Every hire that has left the yard was charged for as it left. */
export function chargesFor(random: Random, hires: readonly Hire[]): JsonObject[] {
  return hires
    .filter((hire) => hire.dispatched_at !== null)
    .map(({ hire_id, status, total_cents, starts_on }, index) => ({
      charge_id: `CH-${String(index + 1).padStart(4, '0')}`,
      hire_id,
      kind: 'hire',
      amount_cents: total_cents,
      currency: CURRENCY,
      raised_on: starts_on,
      paid: status === 'returned' && random.chance(85),
    }));
}
