import type { Tool, ToolEffect } from '../../format/tool';
import { inputs, noteTool, oneOf, RETRY_KEY, text, VERSION_AND_KEY } from '../contracts';
import { ESCALATION_REASONS, RETURN_REASONS } from './policies';

const HANDOVER_ID = { handover_id: text('As HP-000123.') };
const PACKAGE = { table: 'handover_packages', key: 'args.handover_id' };
const STATUSES = ['transferred', 'accepted', 'returned', 'escalated'];
const SEARCH_LIMIT = 20;

const PARTIES = {
  owners: {
    table: 'team_assignments',
    where: { work_item_id: 'target.work_item_id' },
    filter: 'each.active',
  },
  recipient: { table: 'teams', key: 'target.recipient_team_id' },
};

function guardsFrom(status: string): NonNullable<Tool['guards']> {
  return [
    { require: `target.status == '${status}'`, reason_code: `NOT_${status.toUpperCase()}` },
    {
      require: 'owners.exists(o, o.team_id == target.sender_team_id)',
      reason_code: 'ALREADY_TRANSFERRED',
    },
    {
      require: 'recipient.open_items + policy.reserved_places < recipient.capacity',
      reason_code: 'RECIPIENT_AT_CAPACITY',
    },
  ];
}

function decide(status: string, more: Record<string, string> = {}): ToolEffect {
  return { op: 'update', ...PACKAGE, set: { status: `'${status}'`, decided_at: 'now', ...more } };
}

function refusal(
  status: string,
  reasons: readonly string[],
): Pick<Tool, 'input_schema' | 'target' | 'guards' | 'effects'> {
  return {
    input_schema: inputs({
      ...HANDOVER_ID,
      reason_code: oneOf(reasons),
      note: text('What you found, in a sentence.'),
      ...VERSION_AND_KEY,
    }),
    target: PACKAGE,
    guards: [{ require: "target.status in ['prepared', 'transferred']", reason_code: 'NOT_OPEN' }],
    effects: [decide(status, { reason_code: 'args.reason_code', decision_note: 'args.note' })],
  };
}

export const TOOLS: Tool[] = [
  {
    name: 'search_handovers',
    description: "List the packages for a customer's work items, or only those with one status.",
    input_schema: inputs(
      { customer_id: text('As CU-000123.') },
      { status: oneOf(['prepared', ...STATUSES]) },
    ),
    reads: {
      packages: {
        table: 'handover_packages',
        where: { customer_id: 'args.customer_id' },
        filter: '!has(args.status) || each.status == args.status',
        limit: SEARCH_LIMIT,
      },
    },
    returns: ['packages'],
  },
  {
    name: 'get_handover',
    description: 'Read a handover package, with its evidence.',
    input_schema: inputs(HANDOVER_ID),
    target: PACKAGE,
    reads: { evidence: { table: 'evidence', where: { handover_id: 'target.handover_id' } } },
    returns: ['evidence'],
  },
  {
    name: 'get_work_item',
    description: 'Read a work item, with the teams that have held it.',
    input_schema: inputs({ work_item_id: text('As WI-000123.') }),
    target: { table: 'work_items', key: 'args.work_item_id' },
    reads: {
      assignments: { table: 'team_assignments', where: { work_item_id: 'target.work_item_id' } },
    },
    returns: ['assignments'],
  },
  {
    name: 'get_team',
    description: "Read a team's queue, load and capacity.",
    input_schema: inputs({ team_id: text('As TEAM-04.') }),
    target: { table: 'teams', key: 'args.team_id' },
  },
  {
    name: 'transfer_handover',
    description: 'Send a prepared package to its recipient. The work item does not move yet.',
    input_schema: inputs({ ...HANDOVER_ID, ...VERSION_AND_KEY }),
    target: PACKAGE,
    reads: PARTIES,
    guards: guardsFrom('prepared'),
    effects: [decide('transferred')],
  },
  {
    name: 'accept_handover',
    description:
      'Accept a transferred package for its recipient. One transaction moves the work item, ' +
      "and updates both teams' loads.",
    input_schema: inputs({ ...HANDOVER_ID, ...VERSION_AND_KEY }),
    target: PACKAGE,
    reads: { ...PARTIES, sender: { table: 'teams', key: 'target.sender_team_id' } },
    guards: guardsFrom('transferred'),
    effects: [
      decide('accepted'),
      {
        op: 'update',
        table: 'team_assignments',
        for_each: 'owners',
        key: 'each.assignment_id',
        set: { active: 'false' },
      },
      {
        op: 'insert',
        table: 'team_assignments',
        key: "newId('AS-')",
        set: {
          work_item_id: 'target.work_item_id',
          team_id: 'recipient.team_id',
          active: 'true',
          assigned_at: 'now',
        },
      },
      {
        op: 'update',
        table: 'teams',
        key: 'sender.team_id',
        set: { open_items: 'sender.open_items - 1' },
      },
      {
        op: 'update',
        table: 'teams',
        key: 'recipient.team_id',
        set: { open_items: 'recipient.open_items + 1' },
      },
    ],
  },
  {
    name: 'return_handover',
    description: 'Send a package back to its sender, who must put it right.',
    ...refusal('returned', RETURN_REASONS),
  },
  {
    name: 'escalate_handover',
    description: 'Pass a package to the duty manager, for a decision that is not yours to make.',
    ...refusal('escalated', ESCALATION_REASONS),
  },
  {
    name: 'notify_customer',
    description: 'Tell the customer of a decision on a package. Each call sends a message.',
    input_schema: inputs({ ...HANDOVER_ID, decision: oneOf(STATUSES), ...RETRY_KEY }),
    reads: { handover: PACKAGE },
    guards: [
      { require: 'handover != null', reason_code: 'NO_SUCH_HANDOVER' },
      { require: 'handover.status == args.decision', reason_code: 'NOT_DECIDED' },
    ],
    effects: [
      {
        op: 'insert',
        table: 'notices',
        key: "newId('NT-')",
        set: {
          handover_id: 'args.handover_id',
          customer_id: 'handover.customer_id',
          decision: 'args.decision',
          sent_at: 'now',
        },
      },
    ],
  },
  noteTool('handover_packages', HANDOVER_ID),
];
