import { Cache } from '../../cache';
import {
  episodeJob,
  judgeInBatches,
  judgeWhileLoading,
  type Judges,
} from '../../engine/episode-jobs';
import { FINDING_CODES } from '../../format/catalogue';
import { firstChanges } from '../../format/handoff-manifest';
import type { EpisodeLog, EpisodeSummary, RecordedEpisode } from '../../release/episode-log';
import { BATCHES_AT_ONCE } from '../../threads';
import { CheckContext } from '../context';
import { EPISODE_END_STATES } from '../end-states/checks';
import { breachesOf, episodeBreach } from '../end-states/invariants';
import { withNumberedStates } from '../end-states/numbered-states';
import { claimingNotes } from '../handoffs';
import { notApplicable, type CheckResult, type Site } from '../results';
import { AGAINST_CONTRACTS } from './contract';
import { END_ROWS } from './end-rows';
import { KNOWN_TASK, PARTIAL_WRITES, RETRY_KEYS, SEQUENCE } from './log';
import { AGAINST_ENVIRONMENT } from './replays';
import { episodeSubject, toolsCalled } from './subject';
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
  changed: [string, Map<string, number>][];
}

/** `claimed` are the episodes whose changes a handoff note will be held against. */
async function checkBatch(
  context: CheckContext,
  recorded: readonly RecordedEpisode[],
  claimed: readonly string[],
): Promise<CheckedBatch> {
  const { release, failures, options } = context;
  const subjects = recorded.map((one) => episodeSubject(release, one));
  const results = await context.runBatch(CHECKS, subjects);
  const isKept = context.failures === failures && !options.isLastRun;
  const wanted = new Set(claimed);
  return {
    results,
    tools: isKept ? recorded.map(toolsCalled) : undefined,
    changed: subjects
      .filter(({ id }) => wanted.has(id))
      .map(({ id, events }) => [id, firstChanges(events)]),
  };
}

export const CHECK_EPISODES = episodeJob(
  'check episodes',
  ({ release, sql }, recorded, claimed: string[]) =>
    checkBatch(new CheckContext(release, { sql, isLastRun: true }), recorded, claimed),
);

export async function checkEpisodes(
  context: CheckContext,
  only?: readonly EpisodeSummary[],
): Promise<CheckResult[]> {
  const { release, sql, options, runner } = context;
  const inspection = { release, sql, signal: options.signal };
  const isOneOff = options.isLastRun && !runner.isExternal;
  const claimed = only ? undefined : await claimingNotes(context, release.handoffs);
  const judges: Judges<string[], CheckedBatch> = {
    settingOf: (ids) => ids.filter((id) => claimed?.has(id)),
    alone: { width: BATCHES_AT_ONCE, judge: (...batch) => checkBatch(context, ...batch) },
    inThreads: isOneOff ? CHECK_EPISODES : undefined,
  };

  const results = new Map<string, readonly CheckResult[]>();
  const changed: CheckContext['firstChanges'] = new Map();
  const factLists = new Cache<CheckResult[]>(RECENT_LISTS);
  const take = async (
    log: EpisodeLog,
    batch: EpisodeSummary[],
    checked: CheckedBatch,
  ): Promise<void> => {
    const numbered = await withNumberedStates(context, checked.results);
    for (const [id, first] of checked.changed) changed.set(id, first);
    batch.forEach((summary, index) => {
      const found = interned(factLists, numbered[index] ?? []);
      const tools = checked.tools?.[index];
      results.set(summary.id, found);
      if (!tools) return;
      const key = cacheKeyOf(context, log, summary, tools);
      context.cache.set(slotOf(summary), { key, results: found, tools });
    });
    context.report('Checking episodes', results.size / (only ?? log.inOrder).length);
  };
  if (isOneOff && !only)
    for (const id of await judgeWhileLoading(inspection, judges, take)) results.delete(id);

  const log = await release.episodes();
  const summaries = only ?? log.inOrder;
  if (summaries.length === 0) {
    const codes = FINDING_CODES.filter((code) => code.startsWith('episode.'));
    return [notApplicable(codes, 'The release has no episodes.')];
  }
  for (const summary of summaries) {
    const entry = context.cached(slotOf(summary));
    if (entry && entry.key === cacheKeyOf(context, log, summary, entry.tools ?? [])) {
      results.set(summary.id, entry.results);
    }
  }
  const waiting = summaries.filter(({ id }) => !results.has(id));
  for await (const [batch, checked] of judgeInBatches(inspection, waiting, judges))
    await take(log, batch, checked);
  context.firstChanges = changed;

  const resultsOf = ({ id }: EpisodeSummary): readonly CheckResult[] => results.get(id) ?? [];
  const breaches = await context.guard(['task.breaks-invariant'], undefined, () =>
    breachesOf(context, summaries, resultsOf, siteOf, episodeBreach),
  );
  return [...summaries.flatMap(resultsOf), ...breaches];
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
