import { Environment } from '@marcbachmann/cel-js';
import { UnsignedInt } from '@marcbachmann/cel-js/evaluator';
import { compilePattern, findsPattern, matchCost } from '../patterns';
import { addDays, addMonths, instantText, momentText, parseMoment } from '../types/dates';
import { Meter } from './meter';

/** The variable through which a rewritten expression reaches its `Meter`. */
export const METER = 'waybill_meter';

const TIMESTAMP = 'google.protobuf.Timestamp';
const MAX_RANGE = 100_000;
const MATCH_STEPS_PER_STEP = 25;
/** For each instruction of a pattern. */
const STEPS_TO_COMPILE = 10;

/** Parses what a release wrote, within the library's own limits on size and depth. */
export const parser = new Environment({ unlistedVariablesAreDyn: true });

/** Runs the rewritten expression, which is deeper and longer than its source. */
export const evaluator = new Environment({
  unlistedVariablesAreDyn: true,
  homogeneousAggregateLiterals: false,
  limits: { maxDepth: 2_000, maxAstNodes: 1_000_000, maxListElements: 2_000 },
})
  .registerType('Meter', { ctor: Meter, fields: {} })
  .registerVariable(METER, 'Meter');

function define(signature: string, handler: (...args: never[]) => unknown): void {
  evaluator.registerFunction(signature, handler, { async: false });
}

// The functions that the format adds.
define('Meter.range(int): list<dyn>', range);
define('Meter.newId(string): string', (meter: Meter, prefix: string) => meter.newId(prefix));
define('sum(dyn): dyn', sum);
for (const [name, move] of Object.entries({ addDays, addMonths })) {
  define(`${name}(string, int): dyn`, (date: string, count: bigint) => move(date, Number(count)));
  define(
    `${name}(${TIMESTAMP}, int): dyn`,
    (date: Date, count: bigint) => new Date(move(date.toISOString(), Number(count))),
  );
}

// Standard CEL that the library lacks, or has in a form that will not do.
define(`string(${TIMESTAMP}): string`, instantText);
define('string(google.protobuf.Duration): string', String);
// The library reads an empty text as 0, and lets a conversion, quotient or negation overflow.
define('Meter.toInt(dyn): int', (_: Meter, value: unknown) => checkedInteger(toInteger(value)));
define('Meter.notBlank(dyn): dyn', (_: Meter, value: unknown) => {
  if (typeof value === 'string' && value.trim() === '')
    throw new Error('an empty text is no number');
  return value;
});
define('Meter.inRange(dyn): dyn', (_: Meter, value: unknown) =>
  typeof value === 'bigint' ? checkedInteger(value) : value,
);
define('Meter.matches(string, string): bool', (meter: Meter, text: string, source: string) => {
  meter.spend(source.length);
  const pattern = compilePattern(source, 're2');
  meter.spendOnce(source, pattern.programSize() * STEPS_TO_COMPILE);
  meter.spend(matchCost(pattern, text) / MATCH_STEPS_PER_STEP);
  return findsPattern(pattern, text);
});
// The library would read a time without a zone by the machine's own.
define('Meter.timestamp(dyn): dyn', (_: Meter, value: unknown) => {
  if (value instanceof Date) return value;
  const text = typeof value === 'bigint' ? new Date(Number(value) * 1000).toISOString() : value;
  const moment = typeof text === 'string' ? parseMoment(text) : undefined;
  if (!moment) throw new Error('timestamp() needs an ISO 8601 date or time');
  return new Date(`${momentText(moment)}Z`);
});
// Its map literals drop the keys `constructor` and `prototype`, and turn other keys into text.
define('Meter.mapOf(dyn): dyn', (_: Meter, entries: [unknown, unknown][]) => new Map(entries));

// What the rewriting adds to bound the work. Each hands its value on.
define('Meter.weigh(dyn): dyn', (meter: Meter, value: unknown) => meter.weighed(value));
define('Meter.measure(dyn): dyn', (meter: Meter, value: unknown) => meter.measured(value));
define('Meter.loop(dyn, double): dyn', (meter: Meter, items: unknown, stepsEach: number) =>
  meter.looped(items, stepsEach),
);

export function range(meter: Meter, count: bigint): bigint[] {
  if (count > MAX_RANGE) throw new Error(`range(${count}) is past the limit of ${MAX_RANGE}`);
  meter.spend(Math.max(0, Number(count)));
  const items: bigint[] = [];
  for (let item = 0n; item < count; item += 1n) items.push(item);
  return items;
}

/** An `int` for integers and for an empty list, and a `double` once any item is one. */
export function sum(list: unknown): bigint | number {
  if (!Array.isArray(list)) throw new Error('sum() needs a list');
  let whole = 0n;
  let fractional: number | undefined;
  for (const item of list as unknown[]) {
    if (typeof item === 'bigint') whole += item;
    else if (typeof item === 'number') fractional = (fractional ?? 0) + item;
    else throw new Error('sum() needs a list of numbers');
  }
  return fractional === undefined ? checkedInteger(whole) : fractional + Number(whole);
}

function toInteger(value: unknown): bigint {
  if (typeof value === 'bigint') return value;
  if (value instanceof UnsignedInt) return value.value;
  if (value instanceof Date) return BigInt(Math.floor(value.getTime() / 1000));
  if (typeof value === 'number' && Number.isFinite(value)) return BigInt(Math.trunc(value));
  if (typeof value === 'string' && /^[+-]?\d{1,40}$/.test(value)) return BigInt(value);
  throw new Error('int() needs a finite number, a timestamp or a text of digits');
}

export function checkedInteger(value: bigint): bigint {
  if (BigInt.asIntN(64, value) !== value) throw new Error(`integer overflow: ${value}`);
  return value;
}
