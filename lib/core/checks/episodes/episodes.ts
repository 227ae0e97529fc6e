import { Cache } from '../../cache';
import { episodeJob, judgeInBatches } from '../../engine/episode-jobs';
import { FINDING_CODES } from '../../format/catalogue';
import type { EpisodeLog, EpisodeSummary, RecordedEpisode } from '../../release/episode-log';
import { BATCHES_AT_ONCE } from '../../threads';
import { CheckContext } from '../context';
import { EPISODE_END_STATES } from '../end-states/checks';
import { breachesOf, episodeBreach } from '../end-states/invariants';
import { withNumberedStates } from '../end-states/numbered-states';
import { notApplicable, type CheckResult, type Site } from '../results';
import { AGAINST_CONTRACTS } from './contract';
import { END_ROWS } from './end-rows';
import { describeForeignLog } from './foreign-log';
import { KNOWN_TASK, PARTIAL_WRITES, RETRY_KEYS, SEQUENCE } from './log';
import { AGAINST_ENVIRONMENT } from './replays';
import { episodeSubject, toolsCalled, type ForeignLog } from './subject';
import { TASK_VERSION, VERDICTS } from './verdict';
import { VERSIONS } from './versions';

/** Most lists name an end state, and so recur only among the episodes of one task. */
const RECENT_LISTS = 10_000;
const CHECKS = [
  KNOWN_TASK,
  SEQUENCE,
  VERSIONS,
  RETRY_KEYS,
  PARTIAL_WRITES,
  END_ROWS,
  EPISODE_END_STATES,
  AGAINST_CONTRACTS,
  AGAINST_ENVIRONMENT,
  VERDICTS,
  TASK_VERSION,
];

interface CheckedBatch {
  /** For each episode. */
  results: CheckResult[][];
  /** Those that each one calls. Absent where the results are not to be kept. */
  tools: string[][] | undefined;
}

async function checkBatch(
  context: CheckContext,
  recorded: readonly RecordedEpisode[],
  foreign: ForeignLog,
): Promise<CheckedBatch> {
  const { release, failures, options } = context;
  const subjects = recorded.map((one) => episodeSubject(release, one, foreign));
  const results = await context.runBatch(CHECKS, subjects);
  const isKept = context.failures === failures && !options.isLastRun;
  return { results, tools: isKept ? recorded.map(toolsCalled) : undefined };
}

export const CHECK_EPISODES = episodeJob(
  'check episodes',
  ({ release, sql }, recorded, foreign: ForeignLog) =>
    checkBatch(new CheckContext(release, { sql, isLastRun: true }), recorded, foreign),
);

async function* checkInBatches(
  context: CheckContext,
  log: EpisodeLog,
  summaries: readonly EpisodeSummary[],
): AsyncGenerator<[EpisodeSummary[], CheckedBatch]> {
  if (summaries.length === 0) return;
  const { release, sql, options, runner } = context;
  const foreign = await describeForeignLog(context, log);
  const canSpread = options.isLastRun && !runner.isExternal;
  yield* judgeInBatches(
    { release, sql, signal: options.signal },
    summaries,
    { width: BATCHES_AT_ONCE, judge: (recorded) => checkBatch(context, recorded, foreign) },
    canSpread ? { job: CHECK_EPISODES, setting: foreign } : undefined,
  );
}

export async function checkEpisodes(
  context: CheckContext,
  only?: readonly EpisodeSummary[],
): Promise<CheckResult[]> {
  const { release } = context;
  const log = await release.episodes();
  const summaries = only ?? log.inOrder;
  if (summaries.length === 0) {
    const codes = FINDING_CODES.filter((code) => code.startsWith('episode.'));
    return [notApplicable(codes, 'The release has no episodes.')];
  }

  const results = new Map<EpisodeSummary, readonly CheckResult[]>();
  for (const summary of summaries) {
    const entry = context.cached(slotOf(summary));
    if (entry && entry.key === cacheKeyOf(context, log, summary, entry.tools ?? [])) {
      results.set(summary, entry.results);
    }
  }

  const factLists = new Cache<CheckResult[]>(RECENT_LISTS);
  const waiting = summaries.filter((summary) => !results.has(summary));
  for await (const [batch, checked] of checkInBatches(context, log, waiting)) {
    const numbered = await withNumberedStates(context, checked.results);
    batch.forEach((summary, index) => {
      const found = interned(factLists, numbered[index] ?? []);
      const tools = checked.tools?.[index];
      results.set(summary, found);
      if (!tools) return;
      const key = cacheKeyOf(context, log, summary, tools);
      context.cache.set(slotOf(summary), { key, results: found, tools });
    });
    context.report('Checking episodes', results.size / summaries.length);
  }
  const breaches = await context.guard(['task.breaks-invariant'], undefined, () =>
    breachesOf(context, summaries, results, siteOf, episodeBreach),
  );
  return [...summaries.flatMap((summary) => results.get(summary) ?? []), ...breaches];
}

/** Interns lists of facts, since many episodes have the same few. */
function interned(lists: Cache<CheckResult[]>, results: CheckResult[]): CheckResult[] {
  if (!results.every((result) => result.kind === 'fact')) return results;
  return lists.memoize(results, () => results);
}

function siteOf({ id }: EpisodeSummary): Site {
  return { subject: id, place: { kind: 'episode', id } };
}

function slotOf({ id }: EpisodeSummary): string {
  return `episode ${id}`;
}

function cacheKeyOf(
  { release, keys }: CheckContext,
  log: EpisodeLog,
  { taskId }: EpisodeSummary,
  tools: readonly string[],
): string {
  const task = release.task(taskId ?? '');
  const setting = task ? keys.task(task) : `${keys.state}/${Math.min(release.tasks.length, 1)}`;
  return [log.id, setting, keys.toolsNamed(tools)].join('/');
}
