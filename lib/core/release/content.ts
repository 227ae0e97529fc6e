import type { Draft } from '../draft/draft';
import { idSites } from '../draft/id-sites';
import { EntryRenamer } from '../draft/rename-entry';
import { renamesIn } from '../draft/renames';
import type { Problem } from '../errors';
import { unreadable, type Entry } from '../files/entries';
import type { SourceFile } from '../files/source';
import { readText } from '../files/text';
import { handoffSchema, type Handoff } from '../format/handoff';
import { handoffManifestSchema } from '../format/handoff-manifest';
import type { JsonObject } from '../format/json';
import type { FileKind } from '../format/manifest';
import type { Mapping } from '../format/mapping';
import { parsePolicy, type Policy } from '../format/policy';
import { parseWithoutTypos, readDespite, typosIn } from '../format/typos';
import type { Task } from '../format/task';
import type { Tool } from '../format/tool';
import { parseShape } from '../format/values';
import { waiverSchema, type Waiver } from '../format/waiver';
import { MAX_LINE_BYTES } from '../limits';
import { stemOf } from '../mapping/infer-files';
import { readTaskWithTypos } from '../mapping/mapped-typos';
import { filesOfKind } from '../mapping/resolve';
import type { Warehouse } from '../tables/warehouse';
import { readItems, type Item, type ItemSource } from './items';
import { readTool } from './read-tool';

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
  const items = <T extends object>(
    kind: FileKind,
    uses: unknown[],
    read: ItemSource<T>['read'],
  ): Promise<Item<T>[]> => {
    const source = {
      files: filesOfKind(files, mapping, kind),
      cacheKey: [kind, ...uses],
      read,
      renamer: new EntryRenamer(idSites(kind, mapping), renames),
    };
    return readItems(warehouse, source, draft, report);
  };

  const policies: Policy[] = [];
  for (const file of filesOfKind(files, mapping, 'policy')) {
    try {
      const policy = await warehouse.cache.scope(file).memoize(readPolicy, () => readPolicy(file));
      policies.push(policy);
      for (const problem of policy.problems)
        report({ code: 'line.invalid', file: file.path, ...problem });
      for (const typo of policy.typos) report({ code: 'field.unknown', file: file.path, ...typo });
    } catch (error) {
      report(unreadable(file.path, error));
    }
  }
  return {
    tasks: await items('tasks', [mapping.tasks, mapping.tables], (value) =>
      readTaskWithTypos(value, mapping),
    ),
    tools: await items('tools', [mapping.tools], (value) => readTool(value, mapping)),
    handoffs: await items('handoffs', [], readHandoff),
    waivers: await items('waivers', [], (value) => parseWithoutTypos(waiverSchema, value)),
    policies,
  };
}

async function readPolicy(file: SourceFile): Promise<Policy> {
  return parsePolicy(file.path, await readText(file, MAX_LINE_BYTES));
}

const WHOLE_HANDOFF = handoffSchema.extend({ manifest: handoffManifestSchema });

function readHandoff(value: JsonObject, place: Pick<Entry, 'file' | 'index'>): Handoff {
  const isBare = !('manifest' in value) && !('handoff_id' in value);
  const handoffId = `${stemOf(place.file)}#${place.index + 1}`;
  return readDespite(
    typosIn(isBare ? handoffManifestSchema : WHOLE_HANDOFF, value),
    value,
    (line) => parseShape(handoffSchema, isBare ? { handoff_id: handoffId, manifest: line } : line),
  );
}
