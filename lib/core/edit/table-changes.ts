import { omit, own } from '../collections';
import { editId, fileEditOf, type Draft, type DraftChange } from '../draft/draft';
import { InputError, messageOf } from '../errors';
import { parseObject } from '../files/entries';
import { readText } from '../files/text';
import { isJsonObject, jsonFileText, stringifyJson, type JsonObject } from '../format/json';
import { MANIFEST_PATH, type TableSpec } from '../format/manifest';
import { MAPPING_FORMAT, MAPPING_PATH } from '../format/mapping';
import type { Inspection } from '../release/context';
import type { Release } from '../release/release';
import { openedTextOf } from './policy-changes';

/** Sets some of a table's key, version, links and hidden columns. Undefined takes one away. */
export function editTable(
  { release }: Inspection,
  { table, changes }: { table: string; changes: TableSpec },
): Promise<DraftChange> {
  const spec = own(release.mapping.tables, table);
  if (!spec) throw new InputError(`This release has no table "${table}".`);
  return tableChange(release, table, { ...spec, ...changes });
}

/**
 * The edit goes into the manifest. But where a mapping says how the table is read, as for another
 * tool's release, it goes there, since a mapping wins. An export writes the manifest from either.
 */
export async function tableChange(
  release: Release,
  table: string,
  spec: TableSpec,
): Promise<DraftChange> {
  const original = await release.withDraft([]);
  const isOriginal = sameValue(spec, own(original.mapping.tables, table));
  const edit = { kind: 'table', path: MANIFEST_PATH, id: table } as const;
  const saved = await savedMapping(release);
  if (release.origin !== 'other' && !own(tablesOf(saved), table)) {
    return isOriginal
      ? { remove: [editId(edit)] }
      : { put: [{ ...edit, text: stringifyJson(spec) }] };
  }
  // Where files' roles are saved too, inference may no longer give the original.
  const tables =
    isOriginal && !saved.files && !own(tablesOf(await savedMapping(original)), table)
      ? omit(tablesOf(saved), [table])
      : { ...tablesOf(saved), [table]: spec };
  const change = await mappingChange(release, { ...saved, tables });
  return { ...change, remove: [...(change.remove ?? []), editId(edit)] };
}

/** Saves a mapping file. One that says no more than the release's own is no edit. */
export async function mappingChange(release: Release, mapping: object): Promise<DraftChange> {
  const place = { kind: 'file', path: MAPPING_PATH } as const;
  const opened = await savedMapping(await release.withDraft([]));
  if (sameValue({ tables: {}, ...mapping }, { tables: {}, ...opened })) {
    return { remove: [editId(place)] };
  }
  const before = await openedTextOf(release, MAPPING_PATH);
  return { put: [{ ...place, before, text: jsonFileText(mapping) }] };
}

/** The draft's mapping without what it changes in tables: how to read the release as it was opened. */
export async function readingEdits(release: Release): Promise<Draft> {
  const edit = fileEditOf(release.draft, MAPPING_PATH);
  if (!edit?.text) return [];
  const opened = await savedMapping(await release.withDraft([])).catch(() => ({}));
  return [{ ...edit, text: jsonFileText({ ...parseObject(edit.text), tables: tablesOf(opened) }) }];
}

/** The mapping file as it is written, without all that is inferred beside it. */
export async function savedMapping({ files }: Release): Promise<JsonObject> {
  const file = files.find(({ path }) => path === MAPPING_PATH);
  try {
    return file ? parseObject(await readText(file)) : { format: MAPPING_FORMAT };
  } catch (error) {
    throw new InputError(`${MAPPING_PATH} cannot be read: ${messageOf(error)}.`);
  }
}

export function tablesOf({ tables }: JsonObject): JsonObject {
  return isJsonObject(tables) ? tables : {};
}

export function sameValue(left: unknown, right: unknown): boolean {
  return stringifyJson(left, { sortKeys: true }) === stringifyJson(right, { sortKeys: true });
}
