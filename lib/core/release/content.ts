import { own } from '../collections';
import { idSites } from '../edit/id-sites';
import { EntryRenamer } from '../edit/rename-entry';
import { renamesIn } from '../edit/renames';
import { InputError, messageOf, type Problem } from '../errors';
import { unreadable, type Entry } from '../files/entries';
import type { SourceFile } from '../files/source';
import { readText } from '../files/text';
import { handoffSchema, type Handoff } from '../format/handoff';
import { isJsonObject, type JsonObject } from '../format/json';
import type { FileKind } from '../format/manifest';
import { parsePolicy, type Policy } from '../format/policy';
import type { Task } from '../format/task';
import { toolSchema, type Tool } from '../format/tool';
import { parseShape } from '../format/values';
import { waiverSchema, type Waiver } from '../format/waiver';
import { MAX_LINE_BYTES } from '../limits';
import { valueAmong } from '../mapping/fields';
import { stemOf } from '../mapping/infer-files';
import { soundsLikeRead } from '../mapping/outcome-words';
import { filesOfKind } from '../mapping/resolve';
import type { Mapping } from '../mapping/schema';
import { readTask } from '../mapping/tasks';
import type { Warehouse } from '../tables/warehouse';
import type { Draft } from './draft';
import { readItems, type Item, type ItemSource } from './items';

/** The parts of a release that are small enough to hold in memory. */
export interface Content {
  tasks: Item<Task>[];
  tools: Item<Tool>[];
  handoffs: Item<Handoff>[];
  waivers: Item<Waiver>[];
  policies: Policy[];
}

export interface ContentInputs {
  files: readonly SourceFile[];
  mapping: Mapping;
  draft: Draft;
}

export async function readContent(
  warehouse: Warehouse,
  { files, mapping, draft }: ContentInputs,
  report: (problem: Problem) => void,
): Promise<Content> {
  const renames = renamesIn(draft);
  const items = <T>(
    kind: FileKind,
    uses: unknown[],
    read: ItemSource<T>['read'],
  ): Promise<Item<T>[]> => {
    const source = {
      files: filesOfKind(files, mapping, kind),
      recipe: [kind, ...uses],
      read,
      renamer: new EntryRenamer(idSites(kind, mapping), renames),
    };
    return readItems(warehouse, source, draft, report);
  };

  const policies: Policy[] = [];
  for (const file of filesOfKind(files, mapping, 'policy')) {
    try {
      const policy = await warehouse.remember(['policy', warehouse.identify([file])], () =>
        readPolicy(file),
      );
      policies.push(policy);
      for (const issue of policy.issues)
        report({ code: 'line.invalid', file: file.path, ...issue });
    } catch (error) {
      report(unreadable(file.path, error));
    }
  }
  return {
    tasks: await items('tasks', [mapping.tasks, mapping.tables], (value) =>
      readTask(value, mapping),
    ),
    tools: await items('tools', [mapping.tools], (value) => readTool(value, mapping)),
    handoffs: await items('handoffs', [], readHandoff),
    waivers: await items('waivers', [], (value) => parseShape(waiverSchema, value)),
    policies,
  };
}

async function readPolicy(file: SourceFile): Promise<Policy> {
  return parsePolicy(file.path, await readText(file, MAX_LINE_BYTES));
}

export function readTool(value: JsonObject, mapping: Mapping): Tool {
  const tool = parseTool(asDeclaration(value) ?? value);
  const writes = tool.declared ? own(mapping.tools?.writes, tool.name) : undefined;
  return writes === undefined ? tool : { ...tool, writes, writes_inferred: undefined };
}

/** How the problem begins that tells of a tool which was left out. */
export function brokenToolPrefix(name: string): string {
  return `the tool "${name}" cannot be read: `;
}

function parseTool(value: JsonObject): Tool {
  try {
    return parseShape(toolSchema, value);
  } catch (error) {
    if (typeof value.name !== 'string') throw error;
    throw new InputError(brokenToolPrefix(value.name) + messageOf(error));
  }
}

/** A function definition for a model's API has a name and a schema, and so is a declared tool. */
export function asDeclaration(value: JsonObject): JsonObject | undefined {
  const definition = isJsonObject(value.function) ? value.function : value;
  const schema =
    'input_schema' in definition ? undefined : valueAmong(definition, 'parameters input_schema');
  if (schema === undefined || typeof definition.name !== 'string') return undefined;
  return {
    writes: !soundsLikeRead(definition.name),
    writes_inferred: !('writes' in definition),
    ...definition,
    input_schema: schema,
    declared: true,
  };
}

function readHandoff(value: JsonObject, place: Pick<Entry, 'file' | 'index'>): Handoff {
  const isBare = !('manifest' in value) && !('handoff_id' in value);
  const handoffId = `${stemOf(place.file)}#${place.index + 1}`;
  return parseShape(handoffSchema, isBare ? { handoff_id: handoffId, manifest: value } : value);
}
