import { own } from '../../collections';
import { fromCel } from '../../engine/cel/convert';
import { addDays, parseMoment } from '../../format/dates';
import type { SpecColumnType } from '../../format/spec';
import { keyNamesOf } from '../compile/tables';
import { dayOf, toWeekday } from '../values';
import { celRow } from './rows';
import type { Slot } from './slots';
import type { Workbench } from './workbench';

const DRAWS = 16;
const MOST_DAYS = 4_000;
const MOST_UNITS = 2 ** 40;
const CENTS = 100;

/** Whether a condition would be as wanted with this value in the slot. */
export type Trial = (value: unknown) => boolean;

/** The two neighbouring values between which a condition turns. */
export interface Limit {
  before: unknown;
  after: unknown;
  /** A value some way past it. */
  beyond: unknown;
  isUpward: boolean;
}

/** Runs `test` as if the slot had the value. Columns that are computed from it do not follow. */
export function supposing<T>(
  bench: Workbench,
  { row, column }: Slot,
  value: unknown,
  test: () => T,
): T {
  const view = bench.view(row);
  const real = view[column];
  view[column] = value;
  try {
    return test();
  } finally {
    view[column] = real;
  }
}

export function assign(bench: Workbench, { row, column }: Slot, value: unknown): void {
  bench.change(() => row.set({ [column]: fromCel(value) }));
}

/**
 * Values that might do, the likeliest first. The column's own draws lead, so that a value which
 * breaks a rule looks like any other.
 */
export function* candidatesFor(
  bench: Workbench,
  slot: Slot,
  mentioned: readonly unknown[],
  trial: Trial,
): Generator {
  const { random, shared, draft, now } = bench.tools;
  const { row, column } = slot;
  const table = bench.tables.named(row.table);
  const type = own(table.columns, column) ?? 'any';
  for (let draw = 0; draw < DRAWS; draw += 1) {
    yield celRow(table, { [column]: row.sample(column, random) })[column];
  }
  if (mentioned.includes(null)) yield null;

  const target = own(table.links, column);
  if (target !== undefined) {
    const linked = bench.tables.named(target);
    const [key = ''] = keyNamesOf(linked);
    const rows = linked.fixedRows === undefined ? [] : shared.all(linked);
    yield* random
      .shuffled(rows)
      .slice(0, DRAWS * 4)
      .map((one) => one[key]);
    return;
  }
  const limit = limitOf(bench, slot, trial);
  if (limit) yield* [limit.beyond, limit.after];
  const { currencies } = draft.world;
  if (currencies.some((code) => code === bench.view(row)[column]))
    yield* random.shuffled(currencies);
  if (type === 'boolean') yield* [true, false];
  if (type === 'date' || type === 'timestamp') {
    yield addDays(
      type === 'date' ? dayOf(now) : now,
      toWeekday(now, () => -random.integer(1, 9)),
    );
  }
  yield* random.shuffled(mentioned.filter((value) => fits(type, value)));
}

function fits(type: SpecColumnType, value: unknown): boolean {
  if (type === 'integer') return typeof value === 'bigint';
  if (type === 'number') return typeof value === 'number' || typeof value === 'bigint';
  if (typeof value !== 'string') return false;
  if (type === 'date') return /^\d{4}-\d\d-\d\d$/.test(value);
  return type !== 'timestamp' || (value.includes('T') && parseMoment(value) !== undefined);
}

/** Moves a number or a date ever further until the trial passes, and then narrows down. */
export function limitOf(bench: Workbench, { row, column }: Slot, trial: Trial): Limit | undefined {
  const { random, now } = bench.tools;
  const table = bench.tables.named(row.table);
  if (own(table.links, column)) return undefined;
  const value = bench.view(row)[column];
  const scale = scaleOf(own(table.columns, column), value, now);
  if (!scale) return undefined;
  for (const sign of random.shuffled([1, -1])) {
    const most = sign > 0 ? scale.up : scale.down;
    let [near, far] = [0, 0];
    do [near, far] = [far, Math.min(most, far * 2 + 1)];
    while (near < most && !trial(scale.at(sign * far)));
    if (near >= most) continue;
    while (far - near > 1) {
      const middle = Math.floor((near + far) / 2);
      if (trial(scale.at(sign * middle))) far = middle;
      else near = middle;
    }
    const further = (): number =>
      sign * Math.min(most, far + random.integer(0, scale.spread(sign * far)));
    const past = sign * (typeof value === 'string' ? toWeekday(value, further) : further());
    const [before, after, beyond] = [near, far, past].map((steps) => scale.at(sign * steps));
    return { before, after, beyond, isUpward: sign > 0 };
  }
  return undefined;
}

interface Scale {
  at(steps: number): unknown;
  /** How many steps it may go each way. */
  up: number;
  down: number;
  /** How far past a limit a value still looks ordinary. */
  spread(steps: number): number;
}

/** What is past stays past, and what is above zero stays so. */
function scaleOf(type: SpecColumnType | undefined, value: unknown, now: string): Scale | undefined {
  if (typeof value === 'string' && (type === 'date' || type === 'timestamp')) {
    const age = Math.floor((Date.parse(now) - Date.parse(value)) / 86_400_000);
    return {
      at: (steps) => addDays(value, steps),
      up: age >= 0 ? age : MOST_DAYS,
      down: MOST_DAYS,
      spread: (steps) => Math.max(5, Math.floor(Math.abs(age - steps) / 2)),
    };
  }
  if (typeof value !== 'bigint' && typeof value !== 'number') return undefined;
  const units = type === 'number' ? Math.round(Number(value) * CENTS) : Number(value);
  return {
    at: (steps) => (type === 'number' ? (units + steps) / CENTS : BigInt(units + steps)),
    up: MOST_UNITS,
    down: units >= 0 ? units : MOST_UNITS,
    spread: (steps) => Math.min(2 ** 30, Math.ceil(Math.abs(units + steps) / 5)),
  };
}
