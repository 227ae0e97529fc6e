import type { Tool, ToolEffect } from '../../format/tool';
import { inputs, text, VERSION_AND_KEY } from '../contracts';
import { LENDER } from './policies';

const FACILITY = 'target.contract_number';
const INTEREST = 'target.amount_cents * target.flat_rate_bps / 10000';
const FEE = 'target.amount_cents * policy.application_fee_bps / 10000';
const TOTAL = `target.amount_cents + ${INTEREST} + ${FEE}`;

function ledgerEntry(line: number, side: string, account: string, amount: string): ToolEffect {
  return {
    op: 'insert',
    table: 'ledger_entries',
    key: `${FACILITY} + '-L0${line}'`,
    set: {
      facility_id: FACILITY,
      journal: '1',
      kind: "'booking'",
      account: `'${account}'`,
      side: `'${side}'`,
      amount_cents: amount,
      currency: 'target.currency',
      posted_at: 'now',
      posted_by: "'settlements'",
    },
  };
}

export const BOOK_FACILITY: Tool = {
  name: 'book_facility',
  description:
    'Book an approval. One transaction creates the facility, registers our security interest, ' +
    'and writes the schedule and the ledger entries. It cannot be undone.',
  input_schema: inputs({
    approval_id: text('As APP-000123.'),
    amount_cents: { type: 'integer', minimum: 1, description: 'The approved amount, to confirm.' },
    ...VERSION_AND_KEY,
  }),
  target: { table: 'approvals', key: 'args.approval_id' },
  reads: {
    conditions: { table: 'conditions', where: { approval_id: 'target.approval_id' } },
    insured: { table: 'insurance_policies', key: 'target.policy_id' },
  },
  guards: [
    { require: "target.status == 'approved'", reason_code: 'NOT_OPEN' },
    { require: 'args.amount_cents == target.amount_cents', reason_code: 'NOT_AS_APPROVED' },
    {
      require: 'now < addDays(target.approved_on, policy.approval_valid_days + 1)',
      reason_code: 'APPROVAL_EXPIRED',
    },
    { require: "conditions.all(c, c.status != 'open')", reason_code: 'UNMET_CONDITION' },
    { require: 'insured.assignment_signed_on != null', reason_code: 'MISSING_SECURITY' },
  ],
  effects: [
    { op: 'update', table: 'approvals', key: 'target.approval_id', set: { status: "'booked'" } },
    {
      op: 'insert',
      table: 'facilities',
      key: FACILITY,
      set: {
        approval_id: 'target.approval_id',
        policy_id: 'target.policy_id',
        principal_cents: 'target.amount_cents',
        interest_cents: INTEREST,
        fee_cents: FEE,
        total_cents: TOTAL,
        currency: 'target.currency',
        status: "'active'",
        booked_at: 'now',
      },
    },
    {
      op: 'insert',
      table: 'security_interests',
      key: `${FACILITY} + '-S'`,
      set: {
        policy_id: 'target.policy_id',
        facility_id: FACILITY,
        holder: `'${LENDER}'`,
        status: "'active'",
        registered_at: 'now',
      },
    },
    {
      op: 'insert',
      table: 'schedules',
      for_each: 'range(target.instalments)',
      key: `${FACILITY} + (each < 9 ? '-I0' : '-I') + string(each + 1)`,
      set: {
        facility_id: FACILITY,
        number: 'each + 1',
        due_on: 'addMonths(insured.inception_on, each + 1)',
        amount_cents: `(${TOTAL}) / target.instalments + (each == 0 ? (${TOTAL}) % target.instalments : 0)`,
        currency: 'target.currency',
        status: "'due'",
      },
    },
    ledgerEntry(1, 'debit', 'loans_receivable', TOTAL),
    ledgerEntry(2, 'credit', 'insurer_payable', 'target.amount_cents'),
    ledgerEntry(3, 'credit', 'unearned_interest', INTEREST),
    ledgerEntry(4, 'credit', 'fee_income', FEE),
  ],
};
