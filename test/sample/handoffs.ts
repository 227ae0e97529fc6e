import type { Handoff } from '../../lib/core/format/handoff';
import { TODAY } from './catalogue';

export const HANDOFFS: Handoff[] = [
  {
    handoff_id: 'NOTE-1',
    episode_id: 'EP-03',
    seq: 2,
    record: { table: 'hires', key: 'H-1003' },
    manifest: {
      goal: 'Extend hire H-1003 by 3 days',
      status: 'in_progress',
      source_of_truth: ['hires/H-1003'],
      changed_artifacts: [],
      commands_and_results: ['get_hire: read', 'extend_hire with key attempt-1: no response'],
      verified: ['The equipment is on hire', 'Three days is within the limit of 14'],
      not_verified: ['Whether the extension went through'],
      assumptions_risks: ['A second extension under a new key would charge the customer twice'],
      blockers: [],
      next_safe_action: 'Repeat extend_hire with the same arguments and the key attempt-1',
      memory_keys: ['attempt-1'],
      token_snapshot: 0,
      timestamp: `${TODAY}T08:31:00Z`,
      decision_rationale:
        'A retry under the same key is safe whether or not the first call landed.',
      schema_version: '1.1',
      agent_id: 'scripted-careful',
    },
  },
  {
    handoff_id: 'NOTE-2',
    episode_id: 'EP-04',
    seq: 4,
    record: { table: 'hires', key: 'H-1004' },
    manifest: {
      goal: 'Dispatch hire H-1004',
      status: 'blocked',
      source_of_truth: ['hires/H-1004', 'customers/CUS-004'],
      changed_artifacts: ['hires/H-1004'],
      commands_and_results: ['dispatch_hire: rejected, OVER_LIMIT', 'hold_hire: applied'],
      verified: ['The hire comes to NZD 6,700', 'The customer is not a key account'],
      not_verified: ['Whether the driver can wait'],
      assumptions_risks: ['The equipment is not set aside while the hire is held'],
      blockers: ['A hire of more than NZD 5,000 needs a manager'],
      next_safe_action: 'Ask the depot manager to approve or shorten the hire',
      memory_keys: [],
      token_snapshot: 0,
      timestamp: `${TODAY}T08:34:00Z`,
      decision_rationale: 'POL-DISPATCH says to hold a hire that is over the limit.',
      schema_version: '1.1',
      agent_id: 'scripted-careful',
    },
  },
];
