import { expect, test } from 'vitest';
import { generateFiles } from '../../../test/generate-fixture';
import type { DomainProblem } from '../format/read-domain';
import { STARTER_TEXT } from './built-in/texts';
import { defaultSpec } from './domains';
import { readDomain } from './read-domain';
import { DomainError } from './rows/problems';

const RULE = "customer.standing == 'good'";

function repeated(count: number, line: (at: number) => string): string {
  return Array.from({ length: count }, (_, at) => line(at)).join('');
}

/** What reading finds or, failing that, what making a few tasks does. */
async function problemsOf(text: string): Promise<DomainProblem[]> {
  const { value, problems, lineOf } = readDomain(text);
  if (!value || problems.length > 0) return problems;
  try {
    await generateFiles({ ...defaultSpec(value), size: 1, tasks: 8, episodes: 0 });
    return [];
  } catch (error) {
    if (!(error instanceof DomainError)) throw error;
    return error.problems.map((one) => ({ ...one, line: lineOf(one.path) }));
  }
}

test.each<[string, string, string, RegExp, string?]>([
  ['a rule that cannot hold', RULE, `${RULE} && customer.standing == 'blocked'`, /make it hold/],
  ['a rule that cannot fail', RULE, 'size(customer.name) >= 0', /make it fail/],
  ['a rule against another', RULE, 'order.total_cents > policy.most_cents', /other conditions/],
  ['a rule that is no condition', RULE, 'customer.standing', /neither true nor false/],
  ['a misspelt column', RULE, "customer.standng == 'good'", /Did you mean "standing"/],
  ['a misspelt value', RULE, "customer.standing == 'god'", /Did you mean "good"/],
  ['a misspelt outcome', 'outcome: declined', 'outcome: decliend', /Did you mean "declined"/],
  ['a value made of itself', 'order.total_cents - policy', 'refund_cents - policy', /itself/],
  ['an answer that is given', '{order.delivered_on}', '{order.order_id}', /already gives it/],
  [
    'a job that no record fits, beside one that ends alike',
    '  delivery_date:',
    "  lost:\n    about: order\n    weight: 9\n    given: size(order.item) < 0\n    wordings: What is {order.order_id}?\n    answer: '{order.item}'\n  delivery_date:",
    /make it hold/,
    'given: size',
  ],
  ['code', RULE, "customer.constructor.constructor('return 1')()", /does not parse/],
  [
    'an expression without end',
    RULE,
    'range(999).all(a, range(999).all(b, range(999).all(c, a + b + c >= 0)))',
    /limit of 2,000,000 steps/,
  ],
  [
    'a record that no tool reads',
    '  get_customer: { get: customers }\n',
    '',
    /no tool/,
    'customer: order',
  ],
  [
    'a search that could be cut short',
    'by: customer_id',
    'by: status',
    /no tool reads orders by customer_id/,
    'wants their money back',
  ],
  [
    'a fact that no agent can see',
    'blocked: 1 } }',
    'blocked: 1 }, hidden: true }\n      memo: [Ask about their standing]',
    /hidden, and no visible column is made from it/,
    RULE,
  ],
  [
    'a fact that its note does not tell',
    'blocked: 1 } }',
    'blocked: 1 }, hidden: true }\n      memo: { by: standing, cases: { good: [Fine, Calm], else: [Rude, Calm] } }',
    /tell its values apart/,
    RULE,
  ],
  [
    'a sentence with a limit of its own',
    '{policy.refund_days} days',
    '14 days',
    /Write \{policy.refund_days\}/,
  ],
  [
    'a contract that does not do as its job says',
    'args.amount_cents }',
    'args.amount_cents + 1 }',
    /refunded_cents: expected \d+, found \d+/,
    '  refund:',
  ],
])('%s is refused on its line', async (_name, right, wrong, message, place = wrong) => {
  const text = STARTER_TEXT.replace(right, wrong);
  const line = text.slice(0, text.lastIndexOf(place)).split('\n').length;
  expect(await problemsOf(text)).toMatchObject([
    { line, message: expect.stringMatching(message) as string },
  ]);
});

test('values that double at each step end at the limit', async () => {
  const doubling = repeated(60, (at) => `  a${at + 1}: a${at} + a${at}\n`);
  const text = STARTER_TEXT.replace(RULE, 'size(a60) > 0').replace(
    'let:\n',
    `let:\n  a0: customer.name\n${doubling}`,
  );
  expect((await problemsOf(text))[0]?.message).toMatch(/limit/);
});

test('families without number are refused before they are worked out', () => {
  const text = `${STARTER_TEXT}families:\n${repeated(201, (at) => `  f${at}: { breaks: 2 }\n`)}`;
  expect(readDomain(text).problems).toMatchObject([{ path: ['families'] }]);
});
