import { changedFields, type FieldChange } from './fields';
import { compareNamed, mapPair, type Named, type Pair, type Parts } from './parts';

export interface InvariantChange extends Named {
  fields: FieldChange[];
}

export function compareInvariants(releases: Pair): Parts<InvariantChange> {
  return compareNamed(
    mapPair(releases, ({ invariants }) => invariants),
    ({ id }) => id,
    (pair) => {
      const fields = changedFields(pair);
      return fields.length === 0 ? undefined : { id: pair.id, fields };
    },
  );
}
