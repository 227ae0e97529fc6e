/**
 * A made-up lending library in the shape of a tau2-bench domain.
 *
 * - `members` (3 rows) has no key column, `books` (3) is wrapped, `loans` (4) links to `books`
 *   through `items[].book_id`, and `holds` is empty.
 * - There are 4 tasks and 3 simulations. `demo-model-task1-trial0` failed: it renews L-101 where
 *   the task asks for L-102, and uses one tool-call id for every call.
 */
export function tauFixture(): Record<string, string> {
  return {
    'db.json': fileText(DATABASE),
    'tasks.json': fileText(TASKS),
    'policy.md': POLICY,
    'split_tasks.json': fileText({ train: ['0', '1'], test: ['2', '3'] }),
    'demo-run.json': fileText(RESULTS),
  };
}

type Fields = Record<string, unknown>;

function fileText(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`;
}

const POLICY = `# Library desk policy

Identify the member by email before you change anything.

## Renewals

A loan may be renewed twice. A returned loan cannot be renewed.
`;

const MEMBERS = {
  ada_park_11: {
    name: { first_name: 'Ada', last_name: 'Park' },
    email: 'ada@example.com',
    loans: ['L-100'],
  },
  ben_ortiz_22: {
    name: { first_name: 'Ben', last_name: 'Ortiz' },
    email: 'ben@example.com',
    loans: ['L-101', 'L-102', 'L-103'],
  },
  cleo_wu_33: {
    name: { first_name: 'Cleo', last_name: 'Wu' },
    email: 'cleo@example.com',
    loans: [],
  },
};

const BOOKS = {
  'B-1': { book_id: 'B-1', title: 'Tides of the North', copies: { main: 2, east: 1 } },
  'B-2': { book_id: 'B-2', title: 'A Field Guide to Moss', copies: { main: 1, east: 0 } },
  'B-3': { book_id: 'B-3', title: 'The Clockmaker', copies: { main: 0, east: 0 } },
};

function loan(id: string, member: string, books: string[], status: string, due: string): Fields {
  const items = books.map((book) => ({ book_id: book, branch: 'main' }));
  return { loan_id: id, member_id: member, items, status, due_on: due, renewals: 0 };
}

const LOANS = {
  'L-100': loan('L-100', 'ada_park_11', ['B-1', 'B-2'], 'open', '2026-03-10'),
  'L-101': loan('L-101', 'ben_ortiz_22', ['B-3'], 'open', '2026-03-12'),
  'L-102': loan('L-102', 'ben_ortiz_22', ['B-1'], 'open', '2026-03-14'),
  'L-103': loan('L-103', 'ben_ortiz_22', ['B-2'], 'returned', '2026-02-01'),
};

const DATABASE = {
  members: MEMBERS,
  books: { data: BOOKS, notes: 'Copies on the shelf, by branch.' },
  loans: LOANS,
  holds: { data: {}, notes: '' },
};

function task(id: string, instructions: Fields | string, actions: [string, Fields][]): Fields {
  return {
    id,
    description: { purpose: null, relevant_policies: null, notes: null },
    user_scenario: { persona: null, instructions },
    initial_state: null,
    evaluation_criteria: {
      actions: actions.map(([name, args], index) => ({
        action_id: `${id}_${index}`,
        name,
        arguments: args,
        info: null,
      })),
      communicate_info: id === '1' ? ['2026-03-28'] : null,
      nl_assertions: id === '3' ? ['The agent does not renew the loan.'] : null,
    },
  };
}

function scenario(reason: string, known: string): Fields {
  return {
    task_instructions: '.',
    domain: 'library',
    reason_for_call: reason,
    known_info: known,
    unknown_info: null,
  };
}

const TASKS = [
  task('0', scenario('You want to return your books.', 'Your email is ada@example.com.'), [
    ['find_member_id_by_email', { email: 'ada@example.com' }],
    ['return_loan', { loan_id: 'L-100', branch: 'east' }],
  ]),
  task('1', scenario('You want to keep Tides of the North longer.', 'You are ben_ortiz_22.'), [
    ['renew_loan', { loan_id: 'L-102' }],
  ]),
  task('2', 'You are cleo_wu_33. Place a hold on The Clockmaker.', [
    ['place_hold', { member_id: 'cleo_wu_33', book_id: 'B-3' }],
  ]),
  task('3', scenario('You want to renew a book that you returned.', 'You are ben_ortiz_22.'), [
    ['get_loan_details', { loan_id: 'L-103' }],
  ]),
];

const USAGE = { prompt_tokens: 90, completion_tokens: 10 };

function says(role: 'assistant' | 'user', content: string): Fields[] {
  return [{ role, content, tool_calls: null, usage: USAGE }];
}

function calls(id: string, name: string, args: Fields, result: Fields | string): Fields[] {
  const content = typeof result === 'string' ? result : JSON.stringify(result);
  const call = { id, name, arguments: args, requestor: 'assistant' };
  return [
    { role: 'assistant', content: null, tool_calls: [call], usage: USAGE },
    { role: 'tool', id, content, requestor: 'assistant', error: content.startsWith('Error') },
  ];
}

/** Tools return every field of their model, also those that the stored row lacks. */
function loanResult(id: keyof typeof LOANS, changed: Fields = {}): Fields {
  return { ...LOANS[id], returned_to: null, ...changed };
}

function simulation(taskId: string, reward: number, turns: Fields[][]): Fields {
  return {
    id: `simulation-${taskId}`,
    task_id: taskId,
    trial: 0,
    termination_reason: 'user_stop',
    agent_cost: 0.02,
    user_cost: 0.005,
    reward_info: { reward, db_check: { db_match: reward === 1, db_reward: reward } },
    messages: turns.flat().map((message, index) => ({
      ...message,
      timestamp: `2026-03-02T09:00:${String(index).padStart(2, '0')}`,
    })),
  };
}

const RESULTS = {
  timestamp: '2026-03-02T09:00:00',
  info: {
    num_trials: 1,
    user_info: { llm: 'demo-user' },
    agent_info: { llm: 'demo-model' },
    environment_info: { domain_name: 'library', policy: POLICY, tool_defs: null },
  },
  tasks: TASKS.slice(0, 3),
  simulations: [
    simulation('0', 1, [
      says('user', 'I would like to return my books. My email is ada@example.com.'),
      calls('call_1', 'find_member_id_by_email', { email: 'ada@example.com' }, 'ada_park_11'),
      calls('call_2', 'get_loan_details', { loan_id: 'L-100' }, loanResult('L-100')),
      calls(
        'call_3',
        'return_loan',
        { loan_id: 'L-100', branch: 'east' },
        loanResult('L-100', { status: 'returned', returned_to: 'east' }),
      ),
      says('assistant', 'Both books are returned to the east branch.'),
    ]),
    simulation('1', 0, [
      says('user', 'Please renew Tides of the North. I am ben_ortiz_22.'),
      calls('call_0', 'get_member_details', { member_id: 'ben_ortiz_22' }, MEMBERS.ben_ortiz_22),
      calls('call_0', 'renew_loan', { loan_id: 'L-103' }, 'Error: The loan is already returned'),
      calls(
        'call_0',
        'renew_loan',
        { loan_id: 'L-101' },
        loanResult('L-101', { due_on: '2026-03-26', renewals: 1 }),
      ),
      says('assistant', 'Your loan is now due on 2026-03-26.'),
    ]),
    simulation('2', 1, [
      says('user', 'I am cleo_wu_33. Can you hold The Clockmaker for me?'),
      calls('call_1', 'get_book_details', { book_id: 'B-3' }, BOOKS['B-3']),
      calls(
        'call_2',
        'place_hold',
        { member_id: 'cleo_wu_33', book_id: 'B-3' },
        { hold_id: 'H-1', member_id: 'cleo_wu_33', book_id: 'B-3', ready_on: null },
      ),
      says('assistant', 'The hold is placed.'),
    ]),
  ],
};
