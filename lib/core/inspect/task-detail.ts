import { omit } from '../collections';
import { describeProblem, InputError, messageOf } from '../errors';
import { lineProblem, readEntries } from '../files/entries';
import { tidyPath } from '../files/locate';
import { targetRowSchema, type ExpectedChange } from '../format/change';
import { keyColumns } from '../format/manifest';
import { allowedOutcomes, BASE_SNAPSHOT, type ExpectedState, type Task } from '../format/task';
import { parseShape, rowId } from '../format/values';
import type { EpisodeSummary } from '../release/episode-log';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import { fetchRecords, keyOfRow } from '../tables/rows';
import type { Inspection } from './context';
import { diffFields, type RowDiff } from './row-diff';

export interface ExpectedView {
  rows: RowDiff[];
  /** Why the expected state could not be read. */
  problem?: string;
}

/** A task's changes beside the values that its snapshot has today. */
export interface TaskChanges {
  expected: ExpectedView;
  /** For each of the task's events. */
  scheduled: RowDiff[][];
  /** For each allowed outcome that brings an expected state of its own. */
  byOutcome: (ExpectedView | null)[];
}

export interface TaskRow {
  id: string;
  instruction: string;
  tags: string[];
  edited: boolean;
}

export function listTasks({ release }: Inspection, { search }: { search: string }): TaskRow[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const matches = ({ value, text }: Item<Task>): boolean => {
    const whole = `${value.instruction} ${text}`.toLowerCase();
    return words.every((word) => whole.includes(word));
  };
  return (words.length === 0 ? release.tasks : release.tasks.filter(matches)).map(
    ({ value, text, before }) => ({
      id: value.task_id,
      instruction: value.instruction.slice(0, 240),
      tags: value.tags,
      edited: text !== before,
    }),
  );
}

export function taskItem({ release }: Inspection, { id }: { id: string }): Item<Task> {
  const item = release.task(id);
  if (!item) throw new InputError(`This release has no task "${id}".`);
  return item;
}

export function tasksUsingPolicy({ release }: Inspection, { id }: { id: string }): string[] {
  return release.tasks
    .filter(({ value }) => value.policies.includes(id))
    .map(({ value }) => value.task_id);
}

export async function episodesOfTask(
  { release }: Inspection,
  { id }: { id: string },
): Promise<EpisodeSummary[]> {
  return [...(await release.episodes()).summaries.values()].filter(({ taskId }) => taskId === id);
}

/** The snapshot to show a task against: its own, or `base` where the release lacks that one. */
export function snapshotOfTask(release: Release, task: Task | undefined): string {
  return task && release.tables.snapshots.includes(task.seed_snapshot)
    ? task.seed_snapshot
    : BASE_SNAPSHOT;
}

export async function expectedChangesOf(
  release: Release,
  state: ExpectedState | undefined,
): Promise<ExpectedChange[]> {
  if (typeof state !== 'string') return state?.changes ?? [];
  const file = release.files.find(({ path }) => path === tidyPath(state));
  if (!file) throw new InputError(`This release has no file "${state}".`);

  const changes: ExpectedChange[] = [];
  const faults: string[] = [];
  for await (const entries of readEntries(file, (problem) =>
    faults.push(describeProblem(problem)),
  )) {
    for (const entry of entries) {
      try {
        const { table, row, key } = parseShape(targetRowSchema, entry.value);
        const keyNames = keyColumns(release.tables.spec(table));
        const set = omit(row ?? {}, keyNames);
        changes.push({
          table,
          key: key ?? keyOfRow(keyNames, row ?? {}),
          op: row ? 'update' : 'delete',
          set,
          upsert: true,
        });
      } catch (error) {
        faults.push(describeProblem(lineProblem(entry, error)));
      }
    }
  }
  if (faults.length > 0) throw new InputError(faults[0]);
  return changes;
}

export async function taskChanges(
  inspection: Inspection,
  address: { id: string },
): Promise<TaskChanges> {
  const { release, sql } = inspection;
  const task = taskItem(inspection, address).value;

  const against = async (changes: readonly ExpectedChange[]): Promise<RowDiff[]> => {
    const refs = changes.flatMap(({ table, key }) => (key === undefined ? [] : [{ table, key }]));
    const rows = await fetchRecords(sql, release.tables, snapshotOfTask(release, task), refs);
    return changes.map(({ table, key, op: stated, set, upsert }) => {
      const before = (key === undefined ? undefined : rows.get(rowId(table, key))) ?? null;
      const op = upsert === true && stated === 'update' && !before ? 'insert' : stated;
      const after = op === 'delete' ? null : { ...before, ...set };
      return {
        table,
        key,
        op,
        fields: diffFields(op, set, before),
        before,
        after,
        rowMissing: op !== 'insert' && !before,
      };
    });
  };
  const view = async (state: ExpectedState | undefined): Promise<ExpectedView> => {
    try {
      return { rows: await against(await expectedChangesOf(release, state)) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { rows: [], problem: messageOf(error) };
    }
  };

  return {
    expected: await view(task.expected_state),
    scheduled: await Promise.all(task.events.map(({ changes }) => against(changes ?? []))),
    byOutcome: await Promise.all(
      allowedOutcomes(task).map(async ({ expected_state: state }) =>
        state === undefined ? null : view(state),
      ),
    ),
  };
}
