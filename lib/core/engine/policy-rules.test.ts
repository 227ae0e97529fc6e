import { expect, test } from 'vitest';
import { parsePolicy, type Policy } from '../format/policy';
import { policyRules } from './policy-rules';

function policy(id: string, rules: string, overrides = ''): Policy {
  return parsePolicy(`${id}.md`, `---\nrules: {${rules}}\noverrides: [${overrides}]\n---\n`);
}

const POLICIES = [
  policy('base', 'limit: 1, days: 7'),
  policy('team', 'limit: 2', 'base'),
  policy('other', 'limit: 3, days: 7'),
  policy('top', 'limit: 4', 'team'),
  policy('silent', 'colour: red', 'base'),
  policy('hen', 'limit: 5', 'egg'),
  policy('egg', 'limit: 6', 'hen'),
];

test.each([
  [['team', 'base'], 2, false],
  [['top', 'team', 'base'], 4, false],
  [['base', 'silent'], 1, false],
  [['base', 'other'], 3, true],
  [['other', 'team', 'base'], 2, true],
  [['top', 'base'], 1, true],
  [['hen', 'egg'], 6, true],
])('%j gives the limit %i (conflict: %s)', (policies, limit, hasConflict) => {
  const { rules, conflicts } = policyRules(POLICIES, { policies });
  expect(rules.limit).toBe(limit);
  expect(conflicts.map(({ rule }) => rule)).toEqual(hasConflict ? ['limit'] : []);
});

test('says where each rule came from, what conflicts and what is missing', () => {
  expect(policyRules(POLICIES, { policies: ['base', 'other', 'gone', 'team'] })).toEqual({
    rules: { limit: 2, days: 7 },
    sources: { limit: 'team', days: 'other' },
    conflicts: [
      {
        rule: 'limit',
        values: [
          { policy: 'other', value: 3 },
          { policy: 'team', value: 2 },
        ],
      },
    ],
    missing: ['gone'],
  });
});
