import { jsonFileText, jsonLinesText, type JsonObject } from '../lib/core/format/json';
import type { Files } from './files';

// A release small enough to work out by hand what any change to it does.

export const SHIP_TOOL: JsonObject = {
  name: 'ship',
  description: 'Ships a parcel.',
  input_schema: { type: 'object' },
  target: { table: 'parcels', key: 'args.id' },
  guards: [{ require: 'target.kg <= policy.max_kg', reason_code: 'TOO_HEAVY' }],
  effects: [{ table: 'parcels', key: 'target.id', set: { status: "'shipped'" } }],
};
const LOOK_TOOL = { name: 'look', target: { table: 'parcels', key: 'args.id' } };

export const PARCELS = [
  { id: 'P1', kg: 5, status: 'held' },
  { id: 'P2', kg: 20, status: 'held' },
  { id: 'P3', kg: 40, status: 'held' },
];

export function depotPolicy(maxKg: number, body = 'Mind the weight.'): string {
  return `---\nid: WEIGHT\nrules:\n  max_kg: ${maxKg}\n  desk: north\n---\n${body}\n`;
}

export function shipping(parcel: string): JsonObject {
  return { table: 'parcels', key: parcel, set: { status: 'shipped' } };
}

/** Task `Tn` asks for parcel `Pn` to be shipped. */
export function depotTask(number: number, fields: JsonObject = {}): JsonObject {
  const id = `P${number}`;
  return {
    task_id: `T${number}`,
    instruction: `Ship ${id}.`,
    policies: ['WEIGHT'],
    expected_state: { changes: [shipping(id)] },
    allowed_outcomes: ['shipped', 'done'],
    reference: {
      calls: ['look', 'ship'].map((tool) => ({ tool, args: { id } })),
      outcome: { outcome: 'shipped' },
    },
    ...fields,
  };
}

function call(episode: string, seq: number, parcel: string, tool: 'look' | 'ship'): JsonObject {
  const version = tool === 'ship' ? 2 : 1;
  const versions = { previous_version: 1, resulting_version: version };
  return {
    ...{ episode_id: episode, seq, step: seq, type: 'call', tool, args: { id: parcel } },
    outcome: tool === 'ship' ? 'applied' : 'read',
    changes: tool === 'ship' ? [{ ...shipping(parcel), ...versions }] : [],
    ...versions,
  };
}

export function manifestWith(tables: JsonObject, rest: JsonObject = {}): string {
  return jsonFileText({ format: 'waybill/1', name: 'Depot', files: [], tables, ...rest });
}

/** E1 and E2 solve T1 and T2, and E3 only looks at T2's parcel. P3 is over the limit, so T3 is unsolvable. */
export function depotFiles(changed: Files = {}): Files {
  const episodes = [
    { episode_id: 'E1', task_id: 'T1', passed: true },
    { episode_id: 'E2', task_id: 'T2', passed: true },
    { episode_id: 'E3', task_id: 'T2', passed: false },
  ];
  return {
    'manifest.json': manifestWith({ parcels: { key: 'id' } }),
    'state/parcels.jsonl': jsonLinesText(PARCELS),
    'policies/WEIGHT.md': depotPolicy(30),
    'tools.json': jsonFileText([LOOK_TOOL, SHIP_TOOL]),
    'tasks.jsonl': jsonLinesText([1, 2, 3].map((number) => depotTask(number))),
    'episodes.jsonl': jsonLinesText(episodes),
    'events.jsonl': jsonLinesText([
      call('E1', 1, 'P1', 'ship'),
      call('E2', 1, 'P2', 'look'),
      call('E2', 2, 'P2', 'ship'),
      call('E3', 1, 'P2', 'look'),
    ]),
    ...changed,
  };
}
