import { groupBy, omit } from '../collections';
import { hasDateName } from '../engine/types/column-type';
import { InputError } from '../errors';
import type { ExpectedChange } from '../format/change';
import type { JsonObject } from '../format/json';
import { allowedOutcomes, type Call, type ExpectedState, type Task } from '../format/task';
import { keyTexts, rowId } from '../format/values';
import { isWrite, PROTOCOL_ARGUMENTS } from '../grading/by-calls';
import { readExpectedState } from '../grading/expected-files';
import { gradingMethod } from '../grading/grade-episodes';
import type { Release } from '../release/release';
import { bag, set, token } from './fields';
import { plainMoment } from './spellings';

/** What decides whether an agent passes a task, each with how a change of it is told. */
export const TERMS = {
  seed_snapshot: 'It starts from another snapshot',
  expected_state: 'The expected state changed',
  allowed_outcomes: 'The allowed outcomes changed',
  forbidden: 'The forbidden calls changed',
  reference: "The reference's writes changed",
  communicate_info: 'What the agent must tell the user changed',
  events: 'The scheduled events changed',
  now: 'The time that the tools see changed',
} as const;
export type Term = keyof typeof TERMS;

/** A task's terms as tokens, in which mere spelling and order have no part. */
export async function termsOf(release: Release, task: Task): Promise<Record<Term, string>> {
  const outcomes = [];
  for (const { outcome, reason_codes: codes, expected_state: state } of allowedOutcomes(task)) {
    outcomes.push([outcome, set(codes), state && (await stateToken(release, state))]);
  }
  const isByCalls = gradingMethod(release, task) === 'calls';
  return {
    seed_snapshot: task.seed_snapshot,
    expected_state: await stateToken(release, task.expected_state),
    allowed_outcomes: token(set(outcomes)),
    forbidden: token(
      set(task.forbidden?.map(({ tool, outcome, args }) => [tool, outcome, args ?? {}])),
    ),
    reference: isByCalls ? writesToken(release, task.reference?.calls ?? []) : '',
    communicate_info: token(set(task.communicate_info)),
    events: eventsToken(task),
    now: plainMoment(task.now ?? ''),
  };
}

async function stateToken(release: Release, state: ExpectedState | undefined): Promise<string> {
  try {
    const { changes, ignore, unordered } = await readExpectedState(release, state);
    return token([changesToken(changes), set(ignore), set(unordered)]);
  } catch (error) {
    if (error instanceof InputError) return error.message;
    throw error;
  }
}

/** Order counts only among the changes of one row. */
function changesToken(changes: readonly ExpectedChange[]): string[] {
  const byRow = groupBy(changes, (change) =>
    change.key === undefined ? change : rowId(change.table, change.key),
  );
  const plain = ({ table, key, op, set: values }: ExpectedChange): unknown => [
    table,
    key === undefined ? null : keyTexts(key),
    op,
    withPlainMoments(values),
  ];
  return bag([...byRow.values()].map((ofRow) => ofRow.map(plain)));
}

function withPlainMoments(values: JsonObject = {}): JsonObject {
  return Object.fromEntries(
    Object.entries(values).map(([column, value]) => [
      column,
      typeof value === 'string' && hasDateName(column) ? plainMoment(value) : value,
    ]),
  );
}

/** Order counts only among the events of one step. */
function eventsToken({ events }: Task): string {
  const inOrder = events.toSorted((left, right) => left.step - right.step);
  return token(
    inOrder.map(({ step, tool, fault, changes = [] }) => [
      step,
      tool,
      fault,
      changesToken(changes),
    ]),
  );
}

/** As grading by calls sees a reference: its writes in any order, by the arguments that it compares. */
function writesToken(release: Release, calls: readonly Call[]): string {
  const writes = calls.filter(({ tool }) => isWrite(release, tool));
  return token(bag(writes.map(comparedCall)));
}

function comparedCall({ tool, args, requestor, compare_args: only }: Call): unknown {
  const names = Array.isArray(only) ? only.map(String) : undefined;
  const stated = Object.entries(names ? args : omit(args, PROTOCOL_ARGUMENTS));
  const compared = stated.filter(
    ([name, value]) => value !== null && (names?.includes(name) ?? true),
  );
  return [tool, requestor === 'user', names && set(names), Object.fromEntries(compared)];
}
