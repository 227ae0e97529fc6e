import { omit } from '../collections';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../format/json';
import type { Task } from '../format/task';
import { withoutNulls } from '../import/tau/fields';
import { set, token } from './fields';
import { otherMembers, unlessEmpty } from './wording';

/** The defaults here are those of `tau2/data_model/tasks.py`. */
const DEFAULT_BASIS = ['DB', 'COMMUNICATE'];
const TAU_WORDING = ['domain', 'ticket', 'issues', 'annotations'];

/** What an import keeps of a tau2-bench task, beside the fields that every task has. */
export function tauPartOf(task: Task): JsonObject | undefined {
  return isJsonObject(task.tau) ? task.tau : undefined;
}

/** The checks whose results make up the reward. The others are run for information only. */
export function rewardBasis(task: Task): Json[] {
  return listOf(memberAt(tauPartOf(task), 'reward_basis') ?? DEFAULT_BASIS);
}

/** As tokens, by the field's name. */
export function tauTerms(task: Task): Record<string, string> {
  const { env_assertions, nl_assertions, initial_state, user_tools, required_documents, ...rest } =
    tauPartOf(task) ?? {};
  const basis = rewardBasis(task);
  const used = (check: string, items: Json | undefined): Json[] =>
    basis.includes(check) ? listOf(items) : [];
  const terms = {
    ...otherMembers(rest, TAU_WORDING),
    reward_basis: set(basis),
    env_assertions: set(used('ENV_ASSERTION', env_assertions).map(plainAssertion)),
    nl_assertions: set(used('NL_ASSERTION', nl_assertions)),
    initial_state: plainState(initial_state ?? {}),
    required_documents: set(listOf(required_documents)),
    // Without a list the user has every tool, and with an empty one none.
    user_tools: user_tools ? set(listOf(user_tools)) : null,
  };
  return Object.fromEntries(
    Object.entries(terms).map(([name, value]) => [`tau.${name}`, token(value)]),
  );
}

function listOf(value: Json | undefined): Json[] {
  return Array.isArray(value) ? value : value === null || value === undefined ? [] : [value];
}

function plainAssertion(assertion: Json): unknown {
  if (!isJsonObject(assertion)) return assertion;
  return { assert_value: true, arguments: {}, ...otherMembers(assertion, ['message']) };
}

/** A null inside the data sets a value, so only the model's own members lose theirs. */
function plainState(state: Json | undefined): unknown {
  if (!isJsonObject(state)) return state;
  const { initialization_data: data, message_history: messages } = state;
  return statedMembers({
    ...state,
    initialization_data: isJsonObject(data) ? statedMembers(data) : data,
    message_history: listOf(messages).map(plainMessage),
  });
}

function statedMembers(part: Record<string, unknown>): object {
  return Object.fromEntries(
    Object.entries(part).filter(([, value]) => unlessEmpty(value) !== undefined),
  );
}

/** A message without a time is given that of its loading. */
function plainMessage(message: Json): unknown {
  return isJsonObject(message) ? withoutNulls(omit(message, ['timestamp'])) : message;
}
