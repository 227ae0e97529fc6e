import { addDays, addMonths } from '../types/dates';
import { checkedInteger, range, sum } from './environment';
import type { Meter } from './meter';

// Each gives what the evaluator would, or else undefined. An operand may be undefined too.

type Operator = (left: unknown, right?: unknown) => unknown;

export function memberOf(holder: unknown, name: string): unknown {
  const isPlain = typeof holder === 'object' && holder?.constructor === Object;
  return isPlain && Object.hasOwn(holder, name)
    ? (holder as Record<string, unknown>)[name]
    : undefined;
}

function onIntegers(apply: (left: bigint, right: bigint) => bigint): Operator {
  return (left, right) =>
    typeof left === 'bigint' && typeof right === 'bigint'
      ? checkedInteger(apply(left, right))
      : undefined;
}

function onTexts(apply: (left: string, right: string) => unknown): Operator {
  return (left, right) =>
    typeof left === 'string' && typeof right === 'string' ? apply(left, right) : undefined;
}

function ordering(apply: (left: string | bigint, right: string | bigint) => boolean): Operator {
  return (left, right) =>
    (typeof left === 'string' && typeof right === 'string') ||
    (typeof left === 'bigint' && typeof right === 'bigint')
      ? apply(left, right)
      : undefined;
}

function equals(left: unknown, right: unknown): boolean | undefined {
  if (left === undefined || right === undefined) return undefined;
  if (left === null || right === null) return left === right;
  return typeof left === typeof right && typeof left !== 'object' ? left === right : undefined;
}

function differs(left: unknown, right: unknown): boolean | undefined {
  const isEqual = equals(left, right);
  return isEqual === undefined ? undefined : !isEqual;
}

function isAmong(value: unknown, items: unknown): boolean | undefined {
  const areTexts = Array.isArray(items) && items.every((item) => typeof item === 'string');
  return areTexts && typeof value === 'string' ? items.includes(value) : undefined;
}

function itemOf(items: unknown, index: unknown): unknown {
  if (typeof index === 'string') return memberOf(items, index);
  return Array.isArray(items) && typeof index === 'bigint' ? items[Number(index)] : undefined;
}

function moving(move: (date: string, count: number) => string): Operator {
  return (date, count) =>
    typeof date === 'string' && typeof count === 'bigint' ? move(date, Number(count)) : undefined;
}

const addIntegers = onIntegers((left, right) => left + right);

export const BINARY = new Map<string, Operator>([
  ['==', equals],
  ['!=', differs],
  ['<', ordering((left, right) => left < right)],
  ['<=', ordering((left, right) => left <= right)],
  ['>', ordering((left, right) => left > right)],
  ['>=', ordering((left, right) => left >= right)],
  [
    '+',
    (left, right) =>
      typeof left === 'string' && typeof right === 'string'
        ? left + right
        : addIntegers(left, right),
  ],
  ['-', onIntegers((left, right) => left - right)],
  ['*', onIntegers((left, right) => left * right)],
  ['/', onIntegers((left, right) => left / right)],
  ['%', onIntegers((left, right) => left % right)],
  ['in', isAmong],
  ['[]', itemOf],
]);

/** By name and number of arguments. A method's name begins with a dot. */
export const FUNCTIONS = new Map<string, Operator>([
  ['size/1', (items) => (Array.isArray(items) ? BigInt(items.length) : undefined)],
  ['sum/1', (items) => (Array.isArray(items) ? sum(items) : undefined)],
  [
    'string/1',
    (value) => (typeof value === 'bigint' || typeof value === 'string' ? String(value) : undefined),
  ],
  ['addDays/2', moving(addDays)],
  ['addMonths/2', moving(addMonths)],
  ['.startsWith/1', onTexts((text, part) => text.startsWith(part))],
  ['.endsWith/1', onTexts((text, part) => text.endsWith(part))],
  ['.contains/1', onTexts((text, part) => text.includes(part))],
]);

export const METER_METHODS = new Map<
  string,
  (meter: Meter, value: unknown, other: unknown) => unknown
>([
  ['range', (meter, count) => (typeof count === 'bigint' ? range(meter, count) : undefined)],
  ['inRange', (_, value) => (typeof value === 'bigint' ? checkedInteger(value) : undefined)],
  ['weigh', (meter, value) => meter.weighed(value)],
  ['measure', (meter, value) => meter.measured(value)],
  ['loop', (meter, items, stepsEach) => meter.looped(items, Number(stepsEach))],
]);
