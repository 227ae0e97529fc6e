import { unique } from '../../collections';
import { parseDecimal } from '../../format/decimals';
import { isJsonObject, type Json, type JsonObject } from '../../format/json';

export function longIntegersIn(value: Json | undefined, found: bigint[] = []): bigint[] {
  if (typeof value === 'bigint') found.push(value);
  else if (typeof value === 'object' && value !== null) {
    for (const member of Object.values(value)) longIntegersIn(member, found);
  }
  return found;
}

/**
 * A double for each integer that no double holds, in the same order and no two alike. Bounds,
 * `enum`, `const` and `uniqueItems` then give the answers that the exact values would.
 */
export function standInsFor(integers: readonly bigint[]): Map<bigint, number> {
  const standIns = new Map<bigint, number>();
  const size = (integer: bigint): bigint => (integer < 0n ? -integer : integer);
  const lastBySign = new Map<number, number>();
  for (const integer of unique(integers).sort((a, b) => (size(a) < size(b) ? -1 : 1))) {
    const sign = integer < 0n ? -1 : 1;
    const last = lastBySign.get(sign) ?? 0;
    const standIn = Math.max(Number(size(integer)), last * (1 + Number.EPSILON));
    lastBySign.set(sign, standIn);
    standIns.set(integer, sign * standIn);
  }
  return standIns;
}

/** A schema for `multipleOf`, which a stand-in would not answer as its integer does. */
export function exactMultipleOf(factor: number, standIns: ReadonlyMap<bigint, number>): JsonObject {
  const pairs = [...standIns];
  const exact = pairs.find(([, standIn]) => standIn === factor)?.[0] ?? factor;
  const { whole = '', fraction = '' } = parseDecimal(exact) ?? {};
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(fraction.length)];
  const multiples = pairs.filter(([integer]) => digits > 0n && (integer * scale) % digits === 0n);
  return {
    if: { enum: [...standIns.values()] },
    then: { enum: [`a multiple of ${exact}`, ...multiples.map(([, standIn]) => standIn)] },
    else: { multipleOf: factor },
  };
}

export function asDoubles(value: Json, standIns: ReadonlyMap<bigint, number>): Json {
  if (typeof value === 'bigint') return standIns.get(value) ?? Number(value);
  if (Array.isArray(value)) return value.map((item) => asDoubles(item, standIns));
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, member]) => [name, asDoubles(member, standIns)]),
  );
}
