import { countWhile } from '../bisect';
import { compareText, groupBy, unique } from '../collections';
import type { EpisodeEvent } from '../format/episode';
import { isUnfinished } from '../grading/conduct';
import {
  disagrees,
  hasFailed,
  type Difference,
  type Gradable,
  type Grade,
  type Ungraded,
} from '../grading/grade';
import { gradeEpisodes } from '../grading/grade-episodes';
import { usageOf } from '../mapping/usage';
import { cacheOf, type Inspection } from '../release/context';
import { inBatches } from '../release/episode-batches';
import { isRefusal, type EpisodeSummary } from '../release/episode-log';
import type { Release } from '../release/release';
import type { SqlConnection } from '../sql/connection';
import { counted, formatCount } from '../words';
import { currentReplays } from './replays';

/** What went wrong, without the values, so that failures of one kind come out equal. */
export interface Symptom {
  differing: string[];
  /** Only the recorded verdict says that it failed. */
  isUngraded: boolean;
  lastRefusal: string | null;
}

export interface Verdict {
  id: string;
  taskId: string | null;
  agent: string | null;
  graded: boolean | null;
  why: Ungraded | null;
  recorded: boolean | null;
  method: Grade['method'];
  /** The grade contradicts what the environment recorded. */
  disagrees: boolean;
  /** Without a grade, by the recorded verdict. Null where there is neither, or the run crashed. */
  failed: boolean | null;
  symptom: Symptom | null;
  tokens: number | null;
  costUsd: number | null;
}

export function isByRecord({ why, failed }: Verdict): boolean {
  return why !== null && failed !== null;
}

/** Says why a rate is below the one that the runs' own tool reports. */
export function describeOverruled(all: readonly Verdict[]): string | undefined {
  const { length } = all.filter(({ graded, recorded }) => graded === false && recorded === true);
  if (length === 0) return undefined;
  const counts = counted(length, 'recorded pass counts', 'recorded passes count');
  return `${counts} as failed, for a limit that was hit or a difference that grading found.`;
}

export async function verdicts(inspection: Inspection): Promise<Verdict[]> {
  const { release, sql, progress } = inspection;
  const { warehouse } = release.tables;
  const all: Verdict[][] = [];
  const batches = [...inBatches((await release.episodes()).inOrder)];
  for (const [index, summaries] of batches.entries()) {
    progress?.('Grading the episodes', index / batches.length);
    // By batch, so that a request which is cancelled leaves its work to the next.
    const grade = (lane: SqlConnection): Promise<Verdict[]> =>
      verdictsOf({ release, sql: lane }, summaries);
    all.push(await warehouse.share(sql, ['verdicts', index], grade, cacheOf(release)));
  }
  return withReplays(inspection, all.flat());
}

async function withReplays(inspection: Inspection, byLog: Verdict[]): Promise<Verdict[]> {
  const replays = await currentReplays(inspection);
  if (replays.size === 0) return byLog;
  return byLog.map((verdict) => {
    const { grade, refused } = replays.get(verdict.id) ?? {};
    return grade ? { ...verdict, ...judged(grade, refused ? [refused] : []) } : verdict;
  });
}

function judged(
  grade: Grade,
  events: readonly EpisodeEvent[],
): Omit<Verdict, 'id' | 'taskId' | 'agent' | 'tokens' | 'costUsd'> {
  const failed = hasFailed(grade);
  return {
    graded: grade.passed,
    why: grade.ungraded ? { ungraded: grade.ungraded, reason: grade.reason ?? '' } : null,
    recorded: grade.recorded,
    method: grade.method,
    disagrees: disagrees(grade),
    failed,
    symptom: failed ? symptomOf(grade, events) : null,
  };
}

async function verdictsOf(
  { release, sql }: Inspection,
  summaries: EpisodeSummary[],
): Promise<Verdict[]> {
  const ids = summaries.map(({ id }) => id);
  return verdictsOfRuns(release, await (await release.episodes()).read(sql, ids));
}

/** For episodes that need not be the release's own. */
export async function verdictsOfRuns(
  release: Release,
  recorded: readonly Gradable[],
): Promise<Verdict[]> {
  return (await gradeEpisodes(release, recorded)).map((grade, index) => {
    const { episode, events = [] } = recorded[index] ?? {};
    return {
      id: grade.episode_id,
      taskId: grade.task_id,
      agent: episode?.agent ?? null,
      ...judged(grade, events),
      ...usageOf(episode ?? { episode_id: grade.episode_id }),
    };
  });
}

export interface GradeCounts {
  passed: number;
  failed: number;
  ungraded: number;
  /** How many of the passed and failed have only the recorded verdict. */
  byRecord: number;
}

export function countVerdicts(all: readonly Verdict[]): GradeCounts {
  const count = (wanted: boolean | null): number =>
    all.filter(({ failed }) => failed === wanted).length;
  const byRecord = all.filter(isByRecord).length;
  return { passed: count(false), failed: count(true), ungraded: count(null), byRecord };
}

/** `9 of 11 passed, 1 ungraded`. */
export function describeCounts({ passed, failed, ungraded, byRecord }: GradeCounts): string {
  const judged = passed + failed;
  const parts = [
    judged > 0 && `${formatCount(passed)} of ${formatCount(judged)} passed`,
    byRecord > 0 &&
      (byRecord === judged ? 'as recorded' : `${counted(byRecord, 'verdict')} as recorded`),
    ungraded > 0 && `${formatCount(ungraded)} ungraded`,
  ];
  return parts.filter(Boolean).join(', ');
}

export async function gradeCounts(inspection: Inspection): Promise<GradeCounts> {
  return countVerdicts(await verdicts(inspection));
}

/** Those of a few episodes, without waiting for the rest of the log. */
export async function verdictsFor(
  inspection: Inspection,
  { ids }: { ids: string[] },
): Promise<Verdict[]> {
  const { summaries } = await inspection.release.episodes();
  const wanted = ids.flatMap((id) => summaries.get(id) ?? []);
  return withReplays(inspection, await verdictsOf(inspection, wanted));
}

export interface FailuresAround {
  count: number;
  /** The episode's own place among them, from 1. Zero if it did not fail. */
  place: number;
  previous: string | undefined;
  next: string | undefined;
}

export async function failuresAround(
  inspection: Inspection,
  { id }: { id: string },
): Promise<FailuresAround> {
  const { release, hasEnvironment } = inspection;
  const { warehouse } = release.tables;
  const find = async (sql: SqlConnection): Promise<string[]> =>
    (await verdicts({ ...inspection, sql, signal: undefined })).flatMap((one) =>
      one.failed ? one.id : [],
    );
  // A replay changes the verdicts of one and the same reading.
  const failures = await (hasEnvironment
    ? find(inspection.sql)
    : warehouse.share(inspection.sql, failuresAround, find, cacheOf(release)));
  const log = await release.episodes();
  const position = log.positionOf(id);
  const earlier = countWhile(
    failures.length,
    (at) => log.positionOf(failures[at] ?? '') < position,
  );
  const isFailure = failures[earlier] === id;
  return {
    count: failures.length,
    place: isFailure ? earlier + 1 : 0,
    previous: failures[earlier - 1],
    next: failures[isFailure ? earlier + 1 : earlier],
  };
}

function subjectOf(difference: Difference): string {
  const { kind, table, column, tool, start, expected, actual } = difference;
  if (isUnfinished(difference)) return 'never finished';
  if (kind === 'not_told') return 'a fact not told';
  if (kind === 'not_called') return `${tool ?? ''} (not called)`;
  if (kind === 'outcome') return `stated ${column ?? 'outcome'}`;
  const subject = tool ?? table ?? '';
  if (column !== null) return `${subject}.${column}`;
  if (tool !== undefined) return `${subject} (${kind} call)`;
  // For a row, `missing` and `extra` describe the change, which may be a delete.
  if (kind === 'missing' && expected === null && actual !== null)
    return `${subject} (row not deleted)`;
  if (kind === 'extra' && start !== null && actual === null) return `${subject} (row deleted)`;
  return `${subject} (${kind} row)`;
}

function symptomOf({ differences, passed }: Grade, events: readonly EpisodeEvent[]): Symptom {
  const refused = events.findLast(({ type, outcome }) => type === 'call' && isRefusal(outcome));
  return {
    differing: unique(differences.map(subjectOf)).sort(compareText),
    isUngraded: passed === null,
    lastRefusal: refused
      ? [refused.tool, refused.outcome, refused.reason_code].filter(Boolean).join(' ')
      : null,
  };
}

export interface UngradedGroup extends Ungraded {
  episodes: string[];
  /** They are counted by their recorded verdict. */
  isByRecord: boolean;
}

/** By reason, the largest first. */
export function ungradedGroups(all: readonly Verdict[]): UngradedGroup[] {
  return [...groupBy(all, (one) => one.why && `${isByRecord(one)} ${one.why.reason}`).values()]
    .flatMap((same) =>
      same[0]?.why
        ? [{ ...same[0].why, episodes: same.map(({ id }) => id), isByRecord: isByRecord(same[0]) }]
        : [],
    )
    .sort((left, right) => right.episodes.length - left.episodes.length);
}

export interface FailureGroup extends Symptom {
  episodes: string[];
}

export function failureGroups(all: readonly Verdict[]): FailureGroup[] {
  const groups = groupBy(all, ({ symptom }) => JSON.stringify(symptom));
  return [...groups.values()]
    .flatMap((same) =>
      same[0]?.symptom ? [{ ...same[0].symptom, episodes: same.map(({ id }) => id) }] : [],
    )
    .sort((left, right) => right.episodes.length - left.episodes.length);
}
