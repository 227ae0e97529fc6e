import { changedRecords, Replay } from '../engine/replay';
import { InputError } from '../errors';
import type { Episode, EpisodeEvent } from '../format/episode';
import type { Handoff } from '../format/handoff';
import type { EpisodeSummary, Place } from '../release/episode-log';
import { fetchRecords } from '../tables/rows';
import type { Inspection } from './context';
import { diffFields, type RowDiff } from './row-diff';
import { snapshotOfTask } from './task-detail';

export interface Step {
  event: EpisodeEvent;
  place?: Place | undefined;
  diffs: RowDiff[];
}

export interface Timeline {
  episode: Episode;
  snapshot: string;
  steps: Step[];
  handoffs: Handoff[];
}

export async function listEpisodes({ release }: Inspection): Promise<EpisodeSummary[]> {
  return [...(await release.episodes()).summaries.values()];
}

/** Each event with what it did to each row. All rows are fetched at once, so stepping needs no query. */
export async function stepsOf(
  { release, sql }: Inspection,
  snapshot: string,
  events: readonly EpisodeEvent[],
): Promise<Step[]> {
  const start = await fetchRecords(sql, release.tables, snapshot, changedRecords(events));
  const replay = new Replay(start, release.tables.specs);
  return events.map((event) => ({
    event,
    diffs: event.changes.map((change) => {
      const { table, key, op, set, from, derived } = change;
      const { before, after } = replay.apply(change);
      return {
        table,
        key,
        op,
        derived,
        fields: diffFields(op, set, before.row, from),
        before: before.row && { ...before.row, ...from },
        after: after.row,
        versions: { before: change.previous_version ?? before.version, after: after.version },
        rowMissing: op !== 'insert' && before.row === null,
      };
    }),
  }));
}

export async function timeline(inspection: Inspection, { id }: { id: string }): Promise<Timeline> {
  const { release, sql } = inspection;
  const [recorded] = await (await release.episodes()).read(sql, [id]);
  if (!recorded) throw new InputError(`This release has no episode "${id}".`);
  const { episode, events, eventPlaces } = recorded;
  const snapshot = snapshotOfTask(release, release.task(episode.task_id ?? '')?.value);
  const steps = await stepsOf(inspection, snapshot, events);
  return {
    episode,
    snapshot,
    steps: steps.map((step, index) => ({ ...step, place: eventPlaces[index] })),
    handoffs: release.handoffs
      .map(({ value }) => value)
      .filter(({ episode_id: episodeId }) => episodeId === id),
  };
}
