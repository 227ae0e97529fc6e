import { parseObject } from '../files/entries';
import { isJsonObject, type Json } from '../format/json';
import {
  invariantSchema,
  tableSpecSchema,
  type Invariant,
  type TableSpec,
} from '../format/manifest';
import { parseShape } from '../format/values';
import type { Draft } from './draft';

/** Whether an export needs a new manifest although no file has changed. */
export function editsManifest(draft: Draft): boolean {
  return draft.some(({ kind }) => kind === 'invariant' || kind === 'table');
}

export function editedTables(draft: Draft): Record<string, TableSpec> {
  return Object.fromEntries(
    draft
      .filter((edit) => edit.kind === 'table')
      .map(({ id, text }) => [id, parseShape(tableSpecSchema, parseObject(text))]),
  );
}

export function parseInvariant(text: string): Invariant {
  return parseShape(invariantSchema, parseObject(text));
}

/** The manifest's invariants, each replaced or removed in its place, and then the new ones. */
export function draftedInvariants<Stated extends Json | Invariant>(
  stated: readonly Stated[],
  draft: Draft,
): (Stated | Invariant)[] {
  const edits = new Map(
    draft.filter((edit) => edit.kind === 'invariant').map(({ id, text }) => [id, text]),
  );
  const read = (text: string | null): Invariant[] => (text === null ? [] : [parseInvariant(text)]);
  const kept = stated.flatMap((invariant): (Stated | Invariant)[] => {
    const id = isJsonObject(invariant) ? invariant.id : undefined;
    const text = typeof id === 'string' ? edits.get(id) : undefined;
    if (typeof id !== 'string' || text === undefined) return [invariant];
    edits.delete(id);
    return read(text);
  });
  return [...kept, ...[...edits.values()].flatMap(read)];
}
