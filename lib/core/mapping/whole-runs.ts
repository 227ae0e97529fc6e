import { isJsonObject, memberAt, type Json, type JsonObject } from '../format/json';
import { decoded } from './fields';
import { snakeCase } from './names';
import type { FieldMap } from './schema';

/** The names under which a line keeps the steps or messages of its run. */
export const RUN_MEMBER =
  /^(events|steps|actions|calls|tool_calls|traj(ectory)?|trace|transitions|log|messages|conversations?|transcript|history|chat_history|turns|dialog(ue)?|completion|spans)$/;
const SPEAKER_FIELDS = ['role', 'from', 'source', 'speaker'];
const MODEL = /^(assistant|gpt|ai|model)$/;
const OWN_PARTS = ['args', 'changes', 'before', 'after', 'result'];

/** The path of the member in which a line holds many steps or messages, if it has one. */
export function nestedRun(line: JsonObject, except: readonly string[] = []): string | undefined {
  for (const [name, held] of Object.entries(line)) {
    if (except.includes(name)) continue;
    if (isRunList(name, held)) return name;
    if (!isJsonObject(held)) continue;
    // Deeper down, a list of `calls` is as likely to be a copy of the task's reference.
    const inner = Object.entries(held).find(
      ([member, list]) => isChat(list) || (isRunList(member, list) && isRunName(name)),
    );
    if (inner) return `${name}.${inner[0]}`;
  }
  return undefined;
}

/** As `nestedRun`, for a line of a log. One call may well have a list among its arguments. */
export function runInEvent(line: JsonObject, fields: FieldMap): string | undefined {
  const has = (name: string): boolean => {
    const path = fields[name];
    return path !== undefined && (memberAt(line, path) ?? null) !== null;
  };
  if (has('tool') && ['seq', 'step', 'args'].some(has)) return undefined;
  const parts = OWN_PARTS.flatMap((name) => fields[name] ?? []);
  return nestedRun(line, parts);
}

function isRunName(name: string): boolean {
  return RUN_MEMBER.test(snakeCase(name));
}

function isRunList(name: string, held: Json): boolean {
  const list = typeof held === 'string' && held.startsWith('[') ? decoded(held) : held;
  if (!Array.isArray(list)) return false;
  return isChat(list) || (list.some(isStep) && isRunName(name));
}

/** A bare word or id names a step that is kept elsewhere. */
function isStep(item: Json): boolean {
  return typeof item === 'string' ? item.includes(' ') : isJsonObject(item);
}

function isChat(held: Json): boolean {
  const isByModel = (item: Json): boolean =>
    isJsonObject(item) &&
    SPEAKER_FIELDS.some((name) => typeof item[name] === 'string' && MODEL.test(item[name]));
  return Array.isArray(held) && held.some(isByModel);
}
