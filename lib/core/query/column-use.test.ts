import fc from 'fast-check';
import { expect, test } from 'vitest';
import { testsEachRowAlone, useOf, type Use } from './column-use';

const USES: Record<Use, string[]> = {
  equality: [
    'SELECT * FROM t WHERE amount < 0',
    "SELECT 'id ' || id, min(id) AS first FROM t WHERE note LIKE '%id%' GROUP BY t.id, day",
    'SELECT a.id FROM t a LEFT JOIN u ON u.parent = a."ID" WHERE u.id IS NULL',
    'SELECT x FROM (SELECT id, sum(n) AS n FROM t GROUP BY id) FULL JOIN u USING (id) WHERE n > 0',
    'SELECT 1 FROM t GROUP BY day HAVING count(DISTINCT id) > count(id)',
    'SELECT 1 FROM t WHERE id NOT IN (SELECT DISTINCT parent FROM u)',
    'SELECT 1 FROM u WHERE parent NOT IN (SELECT id FROM t)',
    "SELECT 1 FROM t WHERE id IS DISTINCT FROM other AND id <> 'none' -- length(id)",
    'WITH q AS (SELECT id AS k FROM t) SELECT k FROM q GROUP BY k HAVING count(*) > 1',
  ],
  order: [
    'SELECT 1 FROM t a JOIN t b ON a.day = b.day AND a.id < b.id',
    'SELECT 1 FROM t QUALIFY lag(day) OVER (PARTITION BY x ORDER BY day, id DESC) > day',
  ],
  spelling: [
    "SELECT id FROM t WHERE id NOT LIKE 'C-%'",
    "SELECT id FROM t WHERE regexp_matches(t.id, '^C-\\d+$')",
    "SELECT id FROM t WHERE ref <> 'for ' || id || '.'",
    "SELECT id FROM t WHERE id < 'C-2'",
    "SELECT id FROM t WHERE id = 'C-' || code",
    'SELECT id FROM t WHERE upper(code) = id',
    'SELECT id FROM t WHERE code BETWEEN other AND id',
    'SELECT id FROM t WHERE concat(a, id, b) = c',
    'SELECT id FROM t WHERE id.length() > 9',
    'SELECT length(id) n FROM t WHERE n > 9',
    'SELECT id[1] AS head FROM t WHERE head = kind',
    "SELECT k FROM (SELECT id AS k FROM t) WHERE k GLOB 'C*'",
    "WITH q(k) AS (SELECT id FROM t) SELECT k FROM q WHERE k GLOB 'C*'",
    "SELECT k FROM (SELECT k FROM u UNION SELECT id FROM t) WHERE k GLOB 'C*'",
    'SELECT 1 FROM t JOIN (SELECT upper(x) AS k FROM u) v ON v.k = t.id',
    'SELECT 1 FROM u WHERE upper(x) IN (SELECT id FROM t)',
    'SELECT 1 FROM u WHERE length((SELECT id FROM t LIMIT 1)) > 9',
    "SELECT 1 FROM t WHERE COLUMNS(*) LIKE 'C%'",
  ],
};
const CASES = Object.entries(USES).flatMap(([use, queries]) => queries.map((sql) => [sql, use]));

test.each(CASES)('%s sees the %s of id', (sql, use) => {
  expect(useOf(sql, 'id')).toBe(use);
});

test('spacing, comments and letter case change nothing', () => {
  const gap = fc.constantFrom('  ', '\n', ' /* id || */ ', ' -- upper(id)\r\n');
  fc.assert(
    fc.property(fc.constantFrom(...CASES), gap, ([sql = '', use], space) => {
      const spaced = sql
        .replace(/ -- .*/, '')
        .replace(/'[^']*'| /g, (found) => (found === ' ' ? space : found));
      expect(useOf(spaced.toUpperCase(), 'Id')).toBe(use);
    }),
    { seed: 24 },
  );
});

test.each([
  ["SELECT id FROM charges AS c WHERE c.id NOT LIKE 'C-%' OR n IS DISTINCT FROM 1", true],
  ['SELECT id FROM charges, refunds WHERE n > 1', false],
  ['SELECT id FROM charges NATURAL JOIN refunds WHERE n > 1', false],
  ['SELECT id FROM charges WHERE n IN (SELECT n FROM refunds)', false],
  ['SELECT id FROM charges WHERE n > 1 GROUP BY id HAVING count(*) > 1', false],
])('whether %s tests each row alone', (sql, expected) => {
  expect(testsEachRowAlone(sql)).toBe(expected);
});
