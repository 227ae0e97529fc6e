import { describe, expect, it } from 'vitest';
import { depotFiles, depotPolicy, depotTask, SHIP_TOOL } from '../../../test/depot-fixture';
import { diff } from '../../../test/diff-fixture';
import type { Files } from '../../../test/files';
import { jsonFileText, jsonLinesText, type JsonObject } from '../format/json';

type Edits = Record<string, [before: JsonObject, after: JsonObject]>;

/** Each edit is made to a task of its own. Gives the names of those that are graded differently. */
async function regraded(
  edits: Edits,
  release: (tasks: [id: string, fields: JsonObject][]) => Files,
): Promise<string[]> {
  const side = (index: 0 | 1): Files =>
    release(Object.entries(edits).map(([id, pair]) => [id, pair[index]]));
  const { tasks } = await diff(side(0), side(1));
  return tasks.changed.filter(({ grading }) => grading).map(({ id }) => id);
}

describe('a tau2 task', () => {
  const cancel = { action_id: 'a', name: 'cancel_order', arguments: { order_id: 'O1' } };
  const domain = (
    tasks: [string, JsonObject][],
    policy = 'Open orders may be cancelled.',
  ): Files => ({
    'db.json': jsonFileText({ orders: { O1: { order_id: 'O1', status: 'open' } } }),
    'policy.md': `# Policy\n\n${policy}\n`,
    'tasks.json': jsonFileText(
      tasks.map(([id, { task = {}, ...criteria }]) => ({
        id,
        user_scenario: { instructions: 'Cancel O1.' },
        evaluation_criteria: { actions: [cancel], ...criteria },
        ...(task as JsonObject),
      })),
    ),
  });
  const asserting = (status: string, basis: string, more = {}): JsonObject => ({
    reward_basis: [basis],
    env_assertions: [{ env_type: 'assistant', func_name: 'is', arguments: { status }, ...more }],
  });
  const judged = (text: string, basis: string): JsonObject => ({
    reward_basis: [basis],
    nl_assertions: [text],
  });
  const starting = (status: string): JsonObject => ({
    task: {
      initial_state: { initialization_data: { agent_data: { orders: { O1: { status } } } } },
    },
  });

  it('is graded differently by whatever its reward rests on, and by nothing else', async () => {
    const grading: Edits = {
      basis: [{}, { reward_basis: ['DB', 'COMMUNICATE', 'ACTION'] }],
      assertion: [asserting('open', 'ENV_ASSERTION'), asserting('shut', 'ENV_ASSERTION')],
      negated: [
        asserting('open', 'ENV_ASSERTION'),
        asserting('open', 'ENV_ASSERTION', { assert_value: false }),
      ],
      judged: [judged('Is kind.', 'NL_ASSERTION'), judged('Is rude.', 'NL_ASSERTION')],
      state: [starting('open'), starting('held')],
      told: [{ communicate_info: ['10'] }, { communicate_info: ['11'] }],
      unknownCriterion: [{ threshold: 1 }, { threshold: 2 }],
      unknownField: [{ task: { max_turns: 5 } }, { task: { max_turns: 6 } }],
    };
    const same: Edits = {
      defaultBasis: [{}, { reward_basis: ['COMMUNICATE', 'DB'] }],
      defaultValue: [
        asserting('open', 'ENV_ASSERTION'),
        asserting('open', 'ENV_ASSERTION', { assert_value: true, message: 'Is open.' }),
      ],
      defaultCall: [{}, { actions: [{ ...cancel, requestor: 'assistant', compare_args: null }] }],
      empty: [{}, { env_assertions: [], communicate_info: [], task: { initial_state: {} } }],
      unusedAssertion: [asserting('open', 'DB'), asserting('shut', 'DB')],
      unusedJudgement: [judged('Is kind.', 'DB'), judged('Is rude.', 'DB')],
      purpose: [{}, { task: { description: { purpose: 'Cancelling.' } } }],
    };
    expect(await regraded({ ...grading, ...same }, domain)).toEqual(Object.keys(grading));
  });

  it('does not run on the same data after a change that only a long decimal shows', async () => {
    const priced = (digit: number): Files => ({
      ...domain([['1', {}]]),
      'db.json': `{"orders": {"O1": {"order_id": "O1", "price": 1234567890.12345678${digit}}}}`,
    });
    const { differs, scores } = await diff(priced(8), priced(9));
    expect([differs, scores.answer]).toEqual([true, 'unsure']);
  });

  it.each([
    ['Open orders must never be cancelled.', 'unsure'],
    ['Open orders\nmay be  cancelled.', 'yes'],
  ])('under the prose %j has the answer %s', async (policy, answer) => {
    const { scores } = await diff(domain([['1', {}]]), domain([['1', {}]], policy));
    expect(scores.answer).toBe(answer);
  });
});

it('takes only the known wording of a task for wording', async () => {
  const grading: Edits = {
    unknown: [{ grader: 'strict' }, { grader: 'lenient' }],
    added: [{}, { max_steps: 3 }],
    nested: [{ forbidden: [{ tool: 'look' }] }, { forbidden: [{ tool: 'look', unless: 'asked' }] }],
  };
  const same: Edits = {
    notes: [{ notes: 'Easy.', title: 'One' }, { notes: 'Hard.' }],
    defaults: [{}, { forbidden: [], events: [], seed_snapshot: 'base', communicate_info: [] }],
  };
  const release = (tasks: [string, JsonObject][]): Files =>
    depotFiles({
      'tasks.jsonl': jsonLinesText(
        tasks.map(([id, more]) => depotTask(1, { task_id: id, ...more })),
      ),
    });
  expect(await regraded({ ...grading, ...same }, release)).toEqual(Object.keys(grading));
});

it.each<[string, Files, Files]>([
  [
    'an unknown field of a tool',
    { 'tools.json': jsonFileText([{ ...SHIP_TOOL, handler: 'v1' }]) },
    { 'tools.json': jsonFileText([{ ...SHIP_TOOL, handler: 'v2' }]) },
  ],
  [
    'an unknown field of a policy',
    { 'policies/WEIGHT.md': depotPolicy(30).replace('rules:', 'in_force: true\nrules:') },
    { 'policies/WEIGHT.md': depotPolicy(30).replace('rules:', 'in_force: false\nrules:') },
  ],
  [
    'a policy that no task lists',
    { 'policies/TONE.md': 'Be kind.' },
    { 'policies/TONE.md': 'Be curt.' },
  ],
  ['the files, by a grader that is new', {}, { 'grade.py': 'PASS = 0' }],
  ['a grader’s code', { 'grade.py': 'PASS = 1' }, { 'grade.py': 'PASS = 0' }],
])('is unsure of old scores after a change to %s', async (_name, before, after) => {
  expect((await diff(depotFiles(before), depotFiles(after))).scores.answer).toBe('unsure');
});
