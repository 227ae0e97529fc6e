import { appendJsonAt, removeJsonAt, setJsonAt } from '../format/edit-json';
import { toolArguments } from '../format/input-schema';
import { isJsonObject } from '../format/json';
import type { JsonPath } from '../format/json-tree';
import type { Policy } from '../format/policy';
import type { Tool } from '../format/tool';
import { ACTOR_NAMES } from '../mapping/scheduled';
import { ARGUMENTS_NAMES, TOOL_NAMES } from '../mapping/tasks';
import { stepMember, type OutcomePart, type TaskOutline } from './outline';
import type { ListPart } from './written-task';

// The edits that depend on how a task is written. Each follows the names that it already uses.

export function setSnapshot(text: string, { written }: TaskOutline, snapshot: string): string {
  const aliases = Object.entries(written.mapping?.snapshots ?? {});
  const name = aliases.find(([, meant]) => meant === snapshot)?.[0] ?? snapshot;
  return setJsonAt(text, written.field('seed_snapshot'), name);
}

export function addPolicy(
  text: string,
  { written, policies }: TaskOutline,
  policy: Pick<Policy, 'id' | 'path'>,
): string {
  const [first] = policies.items;
  const byPath =
    first !== undefined &&
    written.at(first.path) !== first.name &&
    policy.path.endsWith(`${policy.id}.md`);
  return appendJsonAt(text, policies.path, byPath ? policy.path : policy.id);
}

/** A change is due between the first two calls, and a lost response at the first. */
export function addEvent(
  text: string,
  { written, events }: TaskOutline,
  kind: 'change' | 'lost-response',
): string {
  const model = events.items[0]?.path;
  const { name, shift } = stepMember(written, model);
  const event =
    kind === 'change'
      ? { [name]: 2 + shift, [written.name(model, ACTOR_NAMES)]: 'environment', changes: [] }
      : { [name]: 1 + shift, fault: 'drop_response' };
  return appendJsonAt(text, events.path, event);
}

/** An outcome that is only a name becomes an object, so that it can hold more. */
function asObject(text: string, { isBare, namePath, name }: OutcomePart): string {
  return isBare ? setJsonAt(text, namePath, { outcome: name }) : text;
}

export function addReason(text: string, outcome: OutcomePart, code: string): string {
  return appendJsonAt(asObject(text, outcome), outcome.reasons.path, code);
}

export function addOwnState(text: string, outcome: OutcomePart & { path: JsonPath }): string {
  return setJsonAt(asObject(text, outcome), [...outcome.path, 'expected_state'], { changes: [] });
}

/** For a list that means something else when it is empty than when it is absent. */
export function removeItemOrList(text: string, list: ListPart<object>, item: JsonPath): string {
  return removeJsonAt(text, list.items.length === 1 ? list.path : item);
}

/** A new call carries over the arguments of the one before that its tool takes too, such as an id. */
export function addCall(
  text: string,
  { written, calls }: TaskOutline,
  tool: Pick<Tool, 'name' | 'input_schema'>,
): string {
  const last = calls.items.at(-1);
  const taken = toolArguments(tool.input_schema).map(({ name }) => name);
  const args = Object.entries(last?.call.args ?? {}).filter(
    ([name]) => taken.includes(name) && name !== 'idempotency_key',
  );
  return appendJsonAt(text, calls.path, {
    [written.name(last?.path, TOOL_NAMES)]: tool.name,
    [written.name(last?.path, ARGUMENTS_NAMES)]: Object.fromEntries(args),
  });
}

/** Where the reference's ending goes. A reference that is a bare list of calls has no such place. */
export function endingPath({ written }: TaskOutline): JsonPath | undefined {
  const reference = written.field('reference');
  return Array.isArray(written.at(reference)) ? undefined : [...reference, 'outcome'];
}

export function setEnding(
  text: string,
  outline: TaskOutline,
  member: 'outcome' | 'reason_code',
  value: string | undefined,
): string {
  const path = endingPath(outline);
  if (!path) return text;
  const ending = outline.written.at(path);
  if (member === 'outcome' && (value === undefined || typeof ending === 'string'))
    return setJsonAt(text, path, value);
  if (isJsonObject(ending)) return setJsonAt(text, [...path, member], value);
  return setJsonAt(text, path, { outcome: ending, [member]: value });
}
