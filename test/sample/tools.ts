import type { JsonObject } from '../../lib/core/format/json';
import type { Tool, ToolEffect } from '../../lib/core/format/tool';

const HIRE = { table: 'hires', key: 'args.hire_id' };
const HIRE_ID = { type: 'string', pattern: '^H-[0-9]+$', description: 'Such as H-1001.' };
const CUSTOMER = { table: 'customers', key: 'target.customer_id' };
const RETRY_ADVICE =
  'If the response is lost, call again with the same key. After a conflict, read again and use a new key.';

function takes(required: JsonObject, optional: JsonObject = {}): JsonObject {
  return {
    type: 'object',
    additionalProperties: false,
    required: Object.keys(required),
    properties: { ...required, ...optional },
  };
}

function writeTakes(others: JsonObject = {}): JsonObject {
  return takes({
    hire_id: HIRE_ID,
    ...others,
    expected_version: { type: 'integer', minimum: 1, description: 'The version that you read.' },
    idempotency_key: { type: 'string', minLength: 1, description: 'New for each new attempt.' },
  });
}

function charge(kind: string, amount: string): ToolEffect {
  return {
    op: 'insert',
    table: 'charges',
    key: "newId('CH-')",
    set: {
      hire_id: 'target.hire_id',
      kind: `'${kind}'`,
      amount_cents: amount,
      currency: 'target.currency',
      raised_on: 'now.substring(0, 10)',
      paid: 'false',
    },
  };
}

function unitsWanted(product: string): string {
  return `sum(target.items.filter(i, i.product_id == ${product}.product_id).map(i, i.quantity))`;
}

export const TOOLS: Tool[] = [
  {
    name: 'search_hires',
    description: "List up to 20 of a customer's hires, or only those with one status.",
    input_schema: takes(
      { customer_id: { type: 'string', minLength: 1, description: 'Such as CUS-001.' } },
      { status: { enum: ['reserved', 'on_hire', 'held', 'returned', 'cancelled'] } },
    ),
    reads: {
      hires: {
        table: 'hires',
        where: { customer_id: 'args.customer_id' },
        filter: '!has(args.status) || each.status == args.status',
        limit: 20,
      },
    },
    returns: ['hires'],
  },
  {
    name: 'get_hire',
    description: 'Read a hire with its customer, its equipment and its charges.',
    input_schema: takes({ hire_id: HIRE_ID }),
    target: HIRE,
    reads: {
      customer: CUSTOMER,
      products: {
        table: 'products',
        filter: 'target.items.exists(i, i.product_id == each.product_id)',
      },
      charges: { table: 'charges', where: { hire_id: 'target.hire_id' } },
    },
    returns: ['customer', 'products', 'charges'],
  },
  {
    name: 'dispatch_hire',
    description: `Send a reserved hire out, take its equipment from stock and charge for it. ${RETRY_ADVICE}`,
    input_schema: writeTakes(),
    target: HIRE,
    reads: {
      customer: CUSTOMER,
      products: {
        table: 'products',
        filter: 'target.items.exists(i, i.product_id == each.product_id)',
      },
    },
    guards: [
      { require: "target.status == 'reserved'", reason_code: 'NOT_RESERVED' },
      { require: '!customer.on_credit_hold', reason_code: 'CREDIT_HOLD' },
      { require: 'target.total_cents <= policy.max_dispatch_cents', reason_code: 'OVER_LIMIT' },
      {
        require: `products.all(p, p.in_stock >= ${unitsWanted('p')})`,
        reason_code: 'OUT_OF_STOCK',
      },
    ],
    effects: [
      { op: 'update', ...HIRE, set: { status: "'on_hire'", dispatched_at: 'now' } },
      {
        for_each: 'products',
        op: 'update',
        table: 'products',
        key: 'each.product_id',
        set: { in_stock: `each.in_stock - ${unitsWanted('each')}` },
      },
      charge('hire', 'target.total_cents'),
    ],
  },
  {
    name: 'extend_hire',
    description: `Keep equipment out for more days, and charge for them. ${RETRY_ADVICE}`,
    input_schema: writeTakes({ extra_days: { type: 'integer', minimum: 1, maximum: 90 } }),
    target: HIRE,
    guards: [
      { require: "target.status == 'on_hire'", reason_code: 'NOT_ON_HIRE' },
      { require: 'args.extra_days <= policy.max_extension_days', reason_code: 'TOO_LONG' },
    ],
    effects: [
      {
        op: 'update',
        ...HIRE,
        set: {
          due_on: 'addDays(target.due_on, args.extra_days)',
          total_cents: 'target.total_cents + target.day_rate_cents * args.extra_days',
        },
      },
      charge('extension', 'target.day_rate_cents * args.extra_days'),
    ],
  },
  {
    name: 'hold_hire',
    description: `Put a reserved hire on hold for a manager, with the reason. ${RETRY_ADVICE}`,
    input_schema: writeTakes({
      reason_code: { enum: ['CREDIT_HOLD', 'OVER_LIMIT', 'OUT_OF_STOCK'] },
    }),
    target: HIRE,
    guards: [{ require: "target.status == 'reserved'", reason_code: 'NOT_RESERVED' }],
    effects: [
      { op: 'update', ...HIRE, set: { status: "'held'", hold_reason: 'args.reason_code' } },
    ],
  },
];
