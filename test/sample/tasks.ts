import type { ExpectedChange } from '../../lib/core/format/change';
import { addDays } from '../../lib/core/format/dates';
import type { JsonObject } from '../../lib/core/format/json';
import { BASE_SNAPSHOT, type Task } from '../../lib/core/format/task';
import { CURRENCY, MONTH_END, TODAY } from './catalogue';
import type { Hire } from './hires';
import type { SampleTables } from './tables';

export const MONTH_END_SNAPSHOT = 'month-end';
const NOW = `${TODAY}T08:30:00Z`;

/** What a task asks for, in the form that the scripted agents read in place of its words. */
export interface Request {
  hire: Hire;
  /** Days to extend by. Without them, the hire is to be dispatched. */
  extraDays?: number;
  /** The task names only the customer and the equipment. */
  mustSearch?: boolean;
}

export interface SampleTask {
  task: Task;
  request: Request;
}

type Draft = Partial<Task> & Pick<Task, 'instruction'> & { request: Request };

/** Expected states are worked out here from the tables, and never from a run of the contracts. */
export function sampleTasks(tables: SampleTables): SampleTask[] {
  const hire = (id: string): Hire => {
    const found = tables.hires.find(({ hire_id }) => hire_id === id);
    if (!found) throw new Error(`The sample has no hire ${id}.`);
    return found;
  };
  const amended = amend(hire('H-1002'));
  const drafts: Draft[] = [
    { ...dispatch(tables, hire('H-1001')), tags: ['routine'] },
    {
      ...dispatch(tables, { ...hire('H-1002'), ...amended }),
      tags: ['stale_read'],
      events: [{ step: 2, actor: 'sales', changes: [update('hires', 'H-1002', amended)] }],
    },
    {
      ...extend(hire('H-1003'), 3),
      instruction:
        'The customer wants to keep everything on hire H-1003 for 3 more days. Extend it.',
      tags: ['lost_response'],
      events: [{ step: 1, tool: 'extend_hire', fault: 'drop_response' }],
    },
    { ...hold(hire('H-1004'), 'OVER_LIMIT'), tags: ['rejection'] },
    { ...hold(hire('H-1005'), 'CREDIT_HOLD'), tags: ['rejection'] },
    {
      ...dispatch(tables, hire('H-1006')),
      policies: ['POL-DISPATCH', 'POL-KEY-ACCOUNTS'],
      tags: ['policy_override'],
    },
    {
      ...extend(hire('H-1007'), 5),
      instruction:
        'Customer CUS-008 rang: the site is still flooded, and they need the trash pump (EQ-19) ' +
        'for 5 more days. Find that hire and extend it.',
      request: { hire: hire('H-1007'), extraDays: 5, mustSearch: true },
      tags: ['search'],
    },
    {
      ...dispatch(tables, hire('H-1009'), `${MONTH_END}T08:30:00Z`),
      seed_snapshot: MONTH_END_SNAPSHOT,
      tags: ['routine', 'month_end'],
    },
  ];
  return drafts.map(({ request, instruction, ...fields }, index) => ({
    request,
    task: {
      task_id: `TASK-0${index + 1}`,
      instruction,
      seed_snapshot: BASE_SNAPSHOT,
      policies: ['POL-DISPATCH'],
      tags: [],
      now: NOW,
      events: [],
      allowed_outcomes: [],
      ...fields,
    },
  }));
}

/** Sales adds a day while the desk is looking at the hire. */
function amend({
  due_on,
  total_cents,
  day_rate_cents,
}: Hire): Pick<Hire, 'due_on' | 'total_cents'> {
  return { due_on: addDays(due_on, 1), total_cents: total_cents + day_rate_cents };
}

function dispatchInstruction({ hire_id }: Hire): string {
  return `The driver is here for hire ${hire_id}. Dispatch it, or hold it with a reason code if policy stops you.`;
}

function dispatch({ products }: SampleTables, hire: Hire, now = NOW): Draft {
  const stock = hire.items.map(({ product_id, quantity }) => {
    const inStock = products.find((product) => product.product_id === product_id)?.in_stock ?? 0;
    return update('products', product_id, { in_stock: inStock - quantity });
  });
  const changes = [
    update('hires', hire.hire_id, { status: 'on_hire', dispatched_at: now }),
    ...stock,
    newCharge(hire, 'hire', hire.total_cents),
  ];
  return {
    request: { hire },
    instruction: dispatchInstruction(hire),
    now,
    expected_state: { changes },
    allowed_outcomes: ['dispatched'],
  };
}

function hold(hire: Hire, reason: string): Draft {
  const changes = [update('hires', hire.hire_id, { status: 'held', hold_reason: reason })];
  return {
    request: { hire },
    instruction: dispatchInstruction(hire),
    expected_state: { changes },
    allowed_outcomes: [{ outcome: 'held', reason_codes: [reason] }],
  };
}

function extend(hire: Hire, extraDays: number): Omit<Draft, 'instruction'> & { request: Request } {
  const amount = hire.day_rate_cents * extraDays;
  const set = { due_on: addDays(hire.due_on, extraDays), total_cents: hire.total_cents + amount };
  const changes = [update('hires', hire.hire_id, set), newCharge(hire, 'extension', amount)];
  return {
    request: { hire, extraDays },
    policies: ['POL-EXTENSIONS'],
    expected_state: { changes },
    allowed_outcomes: ['extended'],
  };
}

function update(table: string, key: string, set: JsonObject): ExpectedChange & { key: string } {
  return { table, key, op: 'update', set };
}

/** It has no key, since the id of a new charge is the environment's to choose. */
function newCharge({ hire_id }: Hire, kind: string, amount: number): ExpectedChange {
  const set = { hire_id, kind, amount_cents: amount, currency: CURRENCY };
  return { table: 'charges', op: 'insert', set };
}
