import { expect, it } from 'vitest';
import type { JsonObject } from '../format/json';
import { describeDifference } from './describe';

function extraRow(actual: JsonObject): string {
  const place = { table: 'fees', key: 'F1', column: null, seq: null };
  return describeDifference({ kind: 'extra', ...place, start: null, expected: null, actual });
}

it('describes a whole row by its fields, and cuts it between them', () => {
  expect(extraRow({ id: 'F1', cents: 50, note: null })).toBe(
    'extra fees/F1: expected no row, found a row with id "F1", cents 50, note null',
  );
  const long = 'x'.repeat(60);
  expect(extraRow({ id: 'F1', a: long, b: long, c: 1 })).toMatch(/a "x{60}" and 2 more fields$/);
});
