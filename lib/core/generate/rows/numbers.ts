import { addDays } from '../../format/dates';
import type { RowCount, ValueFields } from '../../format/domain-tables';
import { messageOf } from '../../errors';
import { formatCount } from '../../words';
import type { Random } from '../random';
import { officeTime, toWeekday } from '../values';
import { RowExpression, type Names } from './expressions';
import { refuse, type Path } from './problems';
import type { Row } from './row';
import { fraction } from './seeds';
import type { Extra, Source } from './table';
import { fitted } from './types';

const MOST_DECIMALS = 6;
const HUNDREDTHS = 100;

type Draw = (row: Row, random: Random, extra?: Extra) => number;

function decimalsOf(number: number): number {
  let decimals = 0;
  while (decimals < MOST_DECIMALS && Number(number.toFixed(decimals)) !== number) decimals += 1;
  return decimals;
}

/** Draws a whole number of `1 / scale`ths. */
function drawing(
  kind: 'range' | 'money' | 'days',
  fields: ValueFields,
  scale: number,
  outer: Path,
  names: Names,
): Draw {
  const path = [...outer, kind];
  const bounds = fields[kind] ?? [];
  const step = Math.max(1, Math.round((fields.step ?? 0) * scale));
  const [least, most] = bounds.map((bound, index): Draw => {
    if (typeof bound === 'number') return () => Math.round(bound * scale);
    const expression = new RowExpression(bound, [...path, index], names);
    // A computed amount is already in the units of its column.
    const factor = kind === 'money' && fields.type !== 'number' ? 1 : scale;
    return (row, _, extra) =>
      Math.round(Number(fitted('number', expression.value(row, extra) ?? NaN, path)) * factor);
  }) as [Draw, Draw];
  const check = (from: number, to: number): void => {
    if (from > to) refuse(path, `its least, ${from / scale}, is above its most, ${to / scale}`);
    if (![from, to, to - from].every(Number.isSafeInteger))
      refuse(path, 'its numbers are too large');
  };
  const [first, second] = bounds;
  const isFixed = typeof first === 'number' && typeof second === 'number';
  if (isFixed) check(Math.round(first * scale), Math.round(second * scale));
  return (row, random, extra) => {
    const from = least(row, random, extra);
    const to = most(row, random, extra);
    if (!isFixed) check(from, to);
    const steps = Math.floor((to - from) / step);
    if (!fields.skew) return from + step * random.integer(0, steps);
    // Only multiplication, in which all engines agree.
    const part = fraction(random);
    const near = Math.floor(part * part * part * (steps + 1));
    return from + step * (fields.skew === 'low' ? near : steps - near);
  };
}

export function range(fields: ValueFields, path: Path, names: Names): Source {
  const written = [...(fields.range ?? []), fields.step].filter((one) => typeof one === 'number');
  const least = fields.type === 'number' && fields.step === undefined ? 2 : 0;
  const decimals = Math.max(least, ...written.map(decimalsOf));
  const scale = Number(`1e${decimals}`);
  const draw = drawing('range', fields, scale, path, names);
  if (decimals === 0) return { type: 'integer', make: (...args) => BigInt(draw(...args)) };
  return { type: 'number', make: (...args) => draw(...args) / scale };
}

/** The same number of minor units in every currency, so that one limit in a policy suits all. */
export function money(fields: ValueFields, path: Path, names: Names): Source {
  const draw = drawing('money', fields, HUNDREDTHS, path, names);
  if (fields.type === 'number') return { make: (...args) => draw(...args) / HUNDREDTHS };
  return { type: 'integer', make: (...args) => BigInt(draw(...args)) };
}

export function days(fields: ValueFields, path: Path, names: Names): Source {
  const draw = drawing('days', fields, 1, path, names);
  const fromPath = [...path, 'from'];
  const from = fields.from && new RowExpression(fields.from, fromPath, names);
  const hasTime = fields.type === 'timestamp';
  return {
    type: 'date',
    make: (row, random, extra) => {
      const start = from ? from.value(row, extra) : row.draft.circumstances.today;
      if (start === null) return null;
      const first = fitted('date', start, fromPath) as string;
      const any = (): number => draw(row, random, extra);
      const count = fields.weekends ? any() : toWeekday(first, any);
      let day: string;
      try {
        day = addDays(first, count);
      } catch (error) {
        return refuse(path, messageOf(error));
      }
      if (!hasTime) return day;
      // On the same day, it still does not come before what it follows.
      const time = officeTime(day, random);
      return count === 0 && typeof start === 'string' && time < start ? start : time;
    },
  };
}

export function weighted<T>(entries: readonly [T, number][], path: Path): (random: Random) => T {
  const possible = entries.filter(([, weight]) => weight > 0);
  const last = possible.at(-1) ?? refuse(path, 'it needs a weight above 0');
  const total = possible.reduce((sum, [, weight]) => sum + weight, 0);
  return (random) => {
    let left = fraction(random) * total;
    for (const entry of possible) if ((left -= entry[1]) < 0) return entry[0];
    return last[0];
  };
}

/** `limit` is the most that an expression may come to. */
export function counting(
  count: RowCount,
  limit: number,
  path: Path,
  names: Names,
): Source & { most: number } {
  if (typeof count === 'number') return { most: count, isCertain: true, make: () => count };
  if (Array.isArray(count)) {
    const [least = 0, most = 0] = count;
    if (least > most) refuse(path, `its least, ${least}, is above its most, ${most}`);
    return { most, make: (_, random) => random.integer(least, most) };
  }
  if (typeof count === 'object') {
    const entries = Object.entries(count).map(([text, weight]): [number, number] =>
      /^\d+$/.test(text)
        ? [Number(text), weight]
        : refuse([...path, text], 'must be a number of rows'),
    );
    const pick = weighted(entries, path);
    return { most: Math.max(...entries.map(([one]) => one)), make: (_, random) => pick(random) };
  }
  const expression = new RowExpression(count, path, names);
  return {
    most: limit,
    isCertain: true,
    make: (row, _, extra) => {
      const value = expression.value(row, extra);
      const rows = Number(typeof value === 'boolean' ? value : fitted('integer', value, path));
      if (rows >= 0 && rows <= limit) return rows;
      const advice =
        rows < 0 ? 'below 0' : `past ${formatCount(limit)}, which a table's "most" raises`;
      return refuse(path, `it comes to ${rows}, which is ${advice}`);
    },
  };
}
