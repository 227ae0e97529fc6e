import { own } from '../../collections';
import { generatedId } from '../../engine/call/generated-ids';
import type { Snapshot } from '../../engine/state/snapshot';
import type { EventChange, ExpectedChange } from '../../format/change';
import { AGENT, type EpisodeEvent } from '../../format/episode';
import { keyColumns } from '../../format/manifest';
import type { StateDiff, Task } from '../../format/task';
import { isKey, type Key } from '../../format/values';
import { useOf } from '../../query/column-use';
import { mentions } from '../../query/sql-text';
import type { Release } from '../../release/release';
import { isWatched } from './end-state';

/** For a new row that is given none. It is of the key's own type, or there is none. */
function standInKey(
  snapshot: Snapshot,
  { table, set }: ExpectedChange,
  index: number,
): Key | undefined {
  if (!snapshot.has(table)) return undefined;
  const { keyNames, columns } = snapshot.table(table).schema;
  const parts = keyNames.map((name) => {
    const { kind, type } = columns.find((column) => column.name === name) ?? {};
    const isText = kind === 'empty' || (kind === 'text' && type === 'VARCHAR');
    return (
      own(set, name) ??
      (isText ? generatedId('', index + 1) : kind === 'integer' ? -1 - index : null)
    );
  });
  const key = parts.length > 1 ? parts : parts[0];
  return isKey(key) ? key : undefined;
}

/** The events of a run that makes just the changes of an expected state. */
export function eventsMaking(
  { events }: Task,
  { changes }: StateDiff,
  snapshot: Snapshot,
): EpisodeEvent[] {
  const literal = changes.flatMap((change, index): EventChange[] => {
    const { table, op, set, count } = change;
    const key = change.key ?? standInKey(snapshot, change, index) ?? -1 - index;
    return count === undefined ? [{ table, key, op, set }] : [];
  });
  const head = { episode_id: 'expected', actor: AGENT };
  return [
    { ...head, seq: 1, type: 'scheduled', changes: events.flatMap((event) => event.changes ?? []) },
    { ...head, seq: 2, type: 'call', changes: literal },
  ];
}

/** Whether a run may pass with other values than those written, in anything that an invariant reads. */
export function leavesOpen(release: Release, state: StateDiff, snapshot: Snapshot): boolean {
  const isLoose = (change: ExpectedChange): boolean => {
    const { table, key, op, set, count, conditions } = change;
    if (count !== undefined) return isWatched(release, table);
    const keys = keyColumns(release.tables.spec(table));
    const open = key === undefined ? keys.filter((name) => !Object.hasOwn(set, name)) : [];
    if (open.length > 0 && isWatched(release, table)) {
      const isSpelt = release.invariants.some(
        ({ sql }) => mentions(sql, table) && open.some((name) => useOf(sql, name) === 'spelling'),
      );
      if (isSpelt || standInKey(snapshot, change, 0) === undefined) return true;
    }
    const unset =
      op === 'insert' && snapshot.has(table)
        ? Object.keys(snapshot.table(table).schema.blank).filter(
            (name) => !Object.hasOwn(set, name) && !keys.includes(name),
          )
        : [];
    return [...unset, ...Object.keys(conditions ?? {})].some((column) =>
      isWatched(release, table, column),
    );
  };
  const isIgnored = (table: string): boolean =>
    (state.ignore ?? []).some((name) =>
      name === table
        ? isWatched(release, table)
        : name.startsWith(`${table}.`) && isWatched(release, table, name.slice(table.length + 1)),
    );
  const mayChangeOthers = state.allow_other_rows === true && release.invariants.length > 0;
  return mayChangeOthers || state.changes.some(isLoose) || release.tables.names.some(isIgnored);
}
