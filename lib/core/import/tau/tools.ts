import { compareText, groupBy, own, unique } from '../../collections';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../../format/json';
import type { Tool } from '../../format/tool';

const READING_TOOL = /^(get_|find_|search_|list_)|^(calculate|think|transfer_to_human_agents)$/;

/** One use of a tool, in a task's reference or in a simulation. */
export interface ToolUse {
  tool: string;
  args: JsonObject;
  byUser: boolean;
  failed: boolean;
}

export function declareTools(
  uses: readonly ToolUse[],
  definitions: JsonObject,
  writes: Readonly<Record<string, boolean>> | undefined,
): Tool[] {
  const usesByTool = groupBy(uses, (use) => use.tool);
  const names = unique([...usesByTool.keys(), ...Object.keys(definitions)]);
  return names.sort(compareText).map((name) => {
    const toolUses = usesByTool.get(name) ?? [];
    const doc = memberAt(own(definitions, name), 'doc');
    const params = memberAt(own(definitions, name), 'params');
    const stated = own(writes, name);
    return {
      name,
      description: typeof doc === 'string' ? doc : '',
      input_schema: isJsonObject(params) ? params : observedSchema(toolUses),
      declared: true,
      writes: stated ?? !READING_TOOL.test(name),
      ...(stated === undefined && { writes_inferred: true }),
      ...(own(definitions, name) === undefined && { observed: true }),
      ...(isUsers(toolUses) && { requestor: 'user' }),
    };
  });
}

/** An agent that tries one of the user's tools is refused, which does not make it the agent's. */
function isUsers(uses: readonly ToolUse[]): boolean {
  return uses.some((use) => use.byUser) && uses.every((use) => use.byUser || use.failed);
}

function observedSchema(uses: readonly ToolUse[]): JsonObject {
  // A call that failed may have made its arguments up, so it counts only when there is no other.
  const succeeded = uses.filter((use) => !use.failed);
  const members = (succeeded.length > 0 ? succeeded : uses).flatMap(({ args }) =>
    Object.entries(args),
  );
  const properties = [...groupBy(members, ([name]) => name)].map(
    ([name, seen]): [string, JsonObject] => {
      const types = unique(seen.map(([, value]) => typeOf(value))).sort(compareText);
      return [name, { type: types.length === 1 ? (types[0] ?? null) : types }];
    },
  );
  return { type: 'object', properties: Object.fromEntries(properties) };
}

/** Never `integer`: whole amounts so far do not show that the next must be whole. */
function typeOf(value: Json): string {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return typeof value === 'bigint' ? 'number' : typeof value;
}
