import { stringifyJson, type Json } from '../format/json';
import { shorten } from '../format/shown';
import { keyLabel } from '../format/values';
import { isUnfinished } from './conduct';
import type { Difference } from './grade';

const VALUE_WIDTH = 160;

/** One difference on one line. */
export function describeDifference(difference: Difference): string {
  const { kind, table, key, column, expected, actual, seq, tool } = difference;
  if (isUnfinished(difference)) return 'outcome: the run never finished';
  const record = key === null ? table : `${table ?? ''}/${keyLabel(key)}`;
  const subject = [tool, record, column].filter(Boolean).join(' ');
  const found =
    kind === 'forbidden' ? shown(actual) : `expected ${shown(expected)}, found ${shown(actual)}`;
  return `${kind}${subject && ` ${subject}`}: ${found}${seq === null ? '' : ` (event ${seq})`}`;
}

function shown(value: Json): string {
  return value === null ? 'nothing' : shorten(stringifyJson(value), VALUE_WIDTH);
}
