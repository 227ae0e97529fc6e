import type { ReplayedEpisode } from '../../environment/replay';
import { own } from '../../collections';
import type { FindingCode } from '../../format/catalogue';
import { AGENT, type EpisodeEvent } from '../../format/episode';
import { isJsonObject, type Json } from '../../format/json';
import { BASE_SNAPSHOT, type Task } from '../../format/task';
import type { History } from '../../grading/history';
import type { RecordedEpisode } from '../../release/episode-log';
import type { Numbering } from '../../release/log/numbering';
import type { Release } from '../../release/release';
import type { RecordRef } from '../../tables/rows';
import { notApplicable, skip, type CheckResult, type Site } from '../results';

export const DERIVED = 'Its changes were derived from results, not logged by the environment.';

const NO_TABLES = 'The run is a transcript, and the release has no tables.';

/** Transcripts are whole without tables: only beside some is there a state that they fail to show. */
export function derivedResult(release: Release, codes: FindingCode[], id: string): CheckResult {
  return release.tables.names.length === 0
    ? notApplicable(codes, NO_TABLES, id)
    : skip(codes, DERIVED, id);
}

export interface EpisodeSubject extends RecordedEpisode {
  id: string;
  task: Task | undefined;
  /** Undefined where it is not known, or not in the release. */
  snapshot: string | undefined;
  /** Its events are read through a mapping, so they need not keep the format's conventions. */
  isMapped: boolean;
  /** An importer worked its changes out from results. The environment did not log them. */
  isDerived: boolean;
  numbering: Numbering;
  /** Its changes replayed, or why they cannot be. Set by `replayAll`. */
  history?: History | string | undefined;
  /** For each event, the row that it is about. Set by `replayAll`. */
  targets?: (RecordRef | undefined)[] | undefined;
  /** Its calls, made again on the environment. Set by `replayedGrades`. */
  replayed?: ReplayedEpisode | undefined;
  /** The row of each of its `end_rows`. Set by `replayAll`. */
  endRecords?: (RecordRef | undefined)[] | undefined;
}

export function episodeSubject(release: Release, recorded: RecordedEpisode): EpisodeSubject {
  const { episode, place, events, eventPlaces, log, mappedNumbering } = recorded;
  const { snapshots } = release.tables;
  const task = release.task(episode.task_id ?? '')?.value;
  const snapshot = task?.seed_snapshot ?? (snapshots.length === 1 ? BASE_SNAPSHOT : '');
  return {
    episode,
    place,
    events,
    eventPlaces,
    log,
    id: episode.episode_id,
    task,
    snapshot: snapshots.includes(snapshot) ? snapshot : undefined,
    isMapped: mappedNumbering !== undefined,
    isDerived:
      episode.derived_changes === true ||
      events.some(({ changes }) => changes.some(({ derived }) => derived)),
    numbering: mappedNumbering ?? { from: 1 },
    history: undefined,
    targets: undefined,
    endRecords: undefined,
  };
}

/** The episode's own line, or its first event's where it has none. */
export function episodeSite({ id, place, eventPlaces }: EpisodeSubject): Site {
  return { subject: id, ...(place ?? eventPlaces[0]), place: { kind: 'episode', id } };
}

export function eventSite(subject: EpisodeSubject, index: number): Site {
  const { id, events, eventPlaces } = subject;
  const seq = events[index]?.seq;
  if (seq === undefined) return episodeSite(subject);
  return { subject: id, ...eventPlaces[index], place: { kind: 'episode', id, seq } };
}

/** `Event 3 (transfer_handover)`, to begin a sentence. */
export function eventLabel({ seq, type, tool, actor }: EpisodeEvent): string {
  if (type !== 'call') return `Event ${seq} (${type}, by ${actor})`;
  return `Event ${seq} (${tool ?? 'a call'}${actor === AGENT ? '' : `, by ${actor}`})`;
}

export function argumentOf({ args }: EpisodeEvent, name: string): Json {
  return (isJsonObject(args) ? own(args, name) : undefined) ?? null;
}

export function toolsCalled({ events }: RecordedEpisode): string[] {
  const names = new Set<string>();
  for (const { type, tool } of events) if (type === 'call') names.add(tool ?? '');
  return [...names];
}
