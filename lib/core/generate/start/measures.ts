import { groupBy } from '../../collections';
import type { ValueFields } from '../../format/domain-tables';
import { snakeCase } from '../../format/names';
import { soundsLikeTruth } from '../../hidden/provenance';
import type { Shape } from './outline';

// All that a domain takes from real rows is worked out here, and none of it describes one row.

const CATEGORY =
  /(^|_)(status|state|stage|kind|type|category|tier|priority|severity|level|class|cabin|method|channel|source|side|plan|membership|decision|role|rating)$/;
const TRUTH = /(^|_)(true|truth|secret|correct|verdict)(_|$)/;
const CATEGORIES = { most: 12, leastRows: 5, leastShare: 0.9, longest: 30 };
/** Of fewer rows, a range would come close to somebody's own figure. */
const LEAST_FOR_RANGE = 20;
const LEFT_OUT = 0.05;
const PREFIXED = /^(#?[A-Za-z]{1,6}[-_]?|)(\d{2,20})$/;

export function isTruth(name: string): boolean {
  return soundsLikeTruth(name) || TRUTH.test(snakeCase(name));
}

/** To the nearest twentieth. Undefined without rows. */
export function nullShare({ sample }: Shape): number | undefined {
  if (sample.length === 0) return undefined;
  return Math.round((20 * sample.filter((value) => value === null).length) / sample.length) / 20;
}

/** The labels of a column that is named as a category, and whose few values many rows share. */
export function categoriesOf({ name, sample }: Shape): Record<string, number> | undefined {
  const texts = sample.filter((value) => typeof value === 'string');
  // A status is nobody's own, however few rows have it.
  const least = /(^|_)status$/.test(snakeCase(name)) ? 1 : CATEGORIES.leastRows;
  const common = [...groupBy(texts, (text) => text)]
    .filter(([, rows]) => rows.length >= least)
    .filter(
      ([text]) => text.length <= CATEGORIES.longest && /^\p{L}[\p{L}_ -]*\d{0,2}$/u.test(text),
    )
    .sort(([, left], [, right]) => right.length - left.length);
  const covered = common.reduce((sum, [, rows]) => sum + rows.length, 0);
  const isFew = common.length > 0 && common.length <= CATEGORIES.most;
  if (!CATEGORY.test(snakeCase(name)) || !isFew || covered < texts.length * CATEGORIES.leastShare) {
    return undefined;
  }
  const weightOf = (rows: unknown[]): number => Math.ceil((10 * rows.length) / covered);
  return Object.fromEntries(common.map(([text, rows]) => [text, weightOf(rows)]));
}

/** Rounded outwards to one digit, and without the extremes. */
export function rangeOf({ name, type, sample }: Shape): ValueFields | undefined {
  const numbers = sample
    .filter((value) => typeof value === 'number' && Math.abs(value) < 1e12)
    .map(Number)
    .sort((left, right) => left - right);
  if (numbers.length < LEAST_FOR_RANGE || /(^|_)year$/.test(snakeCase(name))) return undefined;
  const at = (share: number): number => numbers[Math.round(share * (numbers.length - 1))] ?? 0;
  const [least, most] = [rounded(at(LEFT_OUT), Math.floor), rounded(at(1 - LEFT_OUT), Math.ceil)];
  const skew = at(0.5) - least < (most - least) / 4 ? ({ skew: 'low' } as const) : {};
  return { range: [least, most], ...skew, ...(type === 'number' && { type }) };
}

/** `OR-####`, where many ids have that one form. */
export function idPatternOf({ sample }: Shape): string | undefined {
  const matches = sample.map((value) => (typeof value === 'string' ? PREFIXED.exec(value) : null));
  const [, prefix, digits = ''] = matches[0] ?? [];
  const isCommon =
    matches.length >= CATEGORIES.leastRows && matches.every((one) => one?.[1] === prefix);
  return isCommon ? prefix?.replace('#', '\\#').concat('#'.repeat(digits.length)) : undefined;
}

/** For a code of digits, such as a card's last four: any number of that length. */
export function digitsOf({ sample }: Shape): ValueFields | undefined {
  const texts = sample.filter((value) => typeof value === 'string');
  const length = texts[0]?.length ?? 0;
  if (length === 0 || !texts.every((text) => text.length === length && /^\d{1,15}$/.test(text))) {
    return undefined;
  }
  return { range: [Number('1'.padEnd(length, '0')), Number('9'.repeat(length))], type: 'string' };
}

function rounded(number: number, round: (number: number) => number): number {
  const unit = Number(`1e${Math.max(-2, Number(number.toExponential().split('e')[1]))}`);
  return Number((round(number / unit) * unit).toFixed(2));
}
