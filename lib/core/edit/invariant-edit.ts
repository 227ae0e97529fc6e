import type { InvariantEdit } from '../draft/draft';
import { InputError } from '../errors';
import { stringifyJson } from '../format/json';
import { MANIFEST_PATH, type Invariant } from '../format/manifest';
import { BUILT_TABLES, namesOfBuilt } from '../query/built-tables';
import { readsFrom } from '../query/sql-text';
import type { Release } from '../release/release';

/** The edit that keeps a query as an invariant. Throws an `InputError` where it cannot be one. */
export function invariantEdit(
  release: Release,
  given: Pick<Invariant, 'id' | 'description' | 'sql'>,
): InvariantEdit {
  const [id, sql] = [given.id.trim(), given.sql.trim()];
  if (id === '') throw new InputError('An invariant needs an id.');
  if (release.invariants.some((invariant) => invariant.id === id)) {
    throw new InputError(`This release already has an invariant "${id}".`);
  }
  if (sql === '') throw new InputError('An invariant needs a query.');
  const built = BUILT_TABLES.flatMap((table) => namesOfBuilt(release, table));
  const outside = built.find((name) => readsFrom(sql, name));
  if (outside !== undefined) {
    throw new InputError(`An invariant sees only a snapshot's tables, and this reads ${outside}.`);
  }
  const description = given.description?.trim() || undefined;
  const text = stringifyJson({ id, description, sql });
  // An invariant that had this id when it was opened may since have been given another.
  const taken = release.draft.flatMap((edit) =>
    edit.kind === 'invariant' && edit.text !== null ? [edit.id] : [],
  );
  let address = id;
  while (taken.includes(address)) address += '+';
  return { kind: 'invariant', path: MANIFEST_PATH, id: address, text };
}
