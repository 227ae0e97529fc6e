import type { Tool } from '../../format/tool';
import { inputs, noteTool, oneOf, RETRY_KEY, text, VERSION_AND_KEY } from '../contracts';
import { BOOK_FACILITY } from './book-facility';
import { REASONS } from './policies';

const APPROVAL_ID = { approval_id: text('As APP-000123.') };
const POLICY_ID = { policy_id: text("The insurance policy's id, as IP-000123.") };
const APPROVAL = { table: 'approvals', key: 'args.approval_id' };
const ON_POLICY = { policy_id: 'args.policy_id' };
const SEARCH_LIMIT = 20;

export const TOOLS: Tool[] = [
  {
    name: 'search_approvals',
    description: "List a client's approvals, or only those with one status.",
    input_schema: inputs(
      { client_id: text('As CL-000123.') },
      { status: oneOf(['approved', 'booked', 'returned']) },
    ),
    reads: {
      approvals: {
        table: 'approvals',
        where: { client_id: 'args.client_id' },
        filter: '!has(args.status) || each.status == args.status',
        limit: SEARCH_LIMIT,
      },
    },
    returns: ['approvals'],
  },
  {
    name: 'get_approval',
    description: 'Read a credit approval, with its conditions.',
    input_schema: inputs(APPROVAL_ID),
    target: APPROVAL,
    reads: { conditions: { table: 'conditions', where: { approval_id: 'target.approval_id' } } },
    returns: ['conditions'],
  },
  {
    name: 'get_insurance_policy',
    description: "Read an insurance policy: the insurer's invoice, and the client's assignment.",
    input_schema: inputs(POLICY_ID),
    target: { table: 'insurance_policies', key: 'args.policy_id' },
  },
  {
    name: 'search_facilities',
    description: 'List our facilities on an insurance policy.',
    input_schema: inputs(POLICY_ID),
    reads: { facilities: { table: 'facilities', where: ON_POLICY, limit: SEARCH_LIMIT } },
    returns: ['facilities'],
  },
  {
    name: 'search_security_interests',
    description: 'Search the register for interests in an insurance policy, ours and others.',
    input_schema: inputs(POLICY_ID),
    reads: { interests: { table: 'security_interests', where: ON_POLICY, limit: SEARCH_LIMIT } },
    returns: ['interests'],
  },
  {
    name: 'get_facility',
    description: 'Read a facility, with its schedule and its ledger entries.',
    input_schema: inputs({ facility_id: text("The approval's contract number, as PF-000123.") }),
    target: { table: 'facilities', key: 'args.facility_id' },
    reads: {
      schedule: { table: 'schedules', where: { facility_id: 'target.facility_id' } },
      ledger: { table: 'ledger_entries', where: { facility_id: 'target.facility_id' } },
    },
    returns: ['schedule', 'ledger'],
  },
  BOOK_FACILITY,
  {
    name: 'return_approval',
    description: 'Send an approval back to Credit unbooked, and raise an exception that says why.',
    input_schema: inputs({
      ...APPROVAL_ID,
      reason_code: oneOf(REASONS),
      detail: text('What you found, in a sentence.'),
      ...VERSION_AND_KEY,
    }),
    target: APPROVAL,
    guards: [{ require: "target.status == 'approved'", reason_code: 'NOT_OPEN' }],
    effects: [
      { op: 'update', ...APPROVAL, set: { status: "'returned'" } },
      {
        op: 'insert',
        table: 'exceptions',
        key: "newId('EX-')",
        set: {
          approval_id: 'target.approval_id',
          reason_code: 'args.reason_code',
          detail: 'args.detail',
          status: "'open'",
          raised_at: 'now',
        },
      },
    ],
  },
  {
    name: 'notify_broker',
    description: "Tell the client's broker of a decision. Each call sends a notice.",
    input_schema: inputs({ ...APPROVAL_ID, decision: oneOf(['booked', 'returned']), ...RETRY_KEY }),
    reads: {
      approval: APPROVAL,
      client: { table: 'clients', key: "approval == null ? '' : approval.client_id" },
    },
    guards: [
      { require: 'approval != null', reason_code: 'NO_SUCH_APPROVAL' },
      { require: 'approval.status == args.decision', reason_code: 'NOT_DECIDED' },
    ],
    effects: [
      {
        op: 'insert',
        table: 'notices',
        key: "newId('NT-')",
        set: {
          approval_id: 'args.approval_id',
          broker_id: 'client.broker_id',
          decision: 'args.decision',
          sent_at: 'now',
        },
      },
    ],
  },
  noteTool('approvals', APPROVAL_ID),
];
