import { Command } from 'commander';
import { groupBy } from '../../core/collections';
import type { Runner } from '../../core/environment/runner';
import { statsOf } from '../../core/episodes/stats';
import { describeOverruled, verdictsOfRuns, type Verdict } from '../../core/episodes/triage';
import { InputError } from '../../core/errors';
import { crashOf, limitOf } from '../../core/format/ending';
import type { Episode } from '../../core/format/episode';
import { isBlocked } from '../../core/format/handoff';
import { taskLabel, type Task } from '../../core/format/task';
import { valueText } from '../../core/format/values';
import { isUsersScript } from '../../core/hidden/provenance';
import { offerOf } from '../../core/play/offer';
import { readRecordedFolder, type Recording } from '../../core/play/read-recording';
import { counted, formatCost, formatCount, formatShare } from '../../core/words';
import type { EvalOptions, Tally } from '../eval/evaluate';
import type { Plan } from '../eval/plan';
import { Secret } from '../eval/secret';
import { recordedSoFar } from '../recorded-folder';
import { addEnvironmentOptions } from './environment';
import { addEvalOptions, evalOptions, type EvalFlags } from './eval-options';
import { examples, jsonOption, mapOption, RELEASE_HELP } from './options';
import { addTaskChoice, withRunner } from './play';
import { describeStats } from './stats';
import { EXIT_FAILED, print, printJson, showProgress, warn } from './terminal';

const SHOWN = 10;
const BAR_WIDTH = 16;
const EXIT_WITHIN_MS = 1000;
/** Endings that a rate does not tell from wrong work, and that a setting may have caused. */
const EARLY_ENDINGS = {
  limit: 'at a limit',
  invalid_note: 'with no valid handoff note',
  silence: 'after two replies with no call',
  refusal: 'in a refusal',
  content_filter: 'by a content filter',
};

export function evalCommand(): Command {
  const command = new Command('eval')
    .description('play the tasks with a model behind an OpenAI-compatible API')
    .argument('<release>', RELEASE_HELP);
  const start = 'waybill eval pilot --model my-model --base-url http://localhost:8000/v1';
  return addEnvironmentOptions(addTaskChoice(addEvalOptions(command)))
    .addOption(mapOption())
    .addOption(jsonOption())
    .addHelpText(
      'after',
      examples(`${start} --record runs`, `${start} --record runs --handoff-at 8000`),
    )
    .action(run);
}

async function run(path: string, flags: EvalFlags): Promise<void> {
  const options = evalOptions(flags, Secret.take());
  // The API's client is large, and no other command has a use for it.
  const { evaluate } = await import('../eval/evaluate');
  await withRunner(path, flags, async (runner, chosen) => {
    const tasks = await playable(runner, chosen, flags);
    const tally = await evaluate(runner, tasks, {
      ...options,
      onPlan: (plan) => tellOfPlan(plan, options),
      onProgress: (soFar, episode) => tellOfProgress(soFar, episode, options),
    });
    const { stopped, episodes } = tally;
    if (stopped?.by !== 'endpoint' || episodes.length > 0)
      await report(runner, tally, options, flags);
    const isWhole = tasks.length === chosen.length && !stopped && !episodes.some(isCrashed);
    if (!isWhole) process.exitCode = EXIT_FAILED;
    if (stopped?.by === 'endpoint') throw new InputError(stopped.message);
    // A request that was given up may still be waiting to retry.
  }).finally(() =>
    setTimeout(() => process.stdout.write('', () => process.exit()), EXIT_WITHIN_MS).unref(),
  );
}

const isCrashed = (episode: Episode): boolean => crashOf(episode) !== undefined;

function listed(lines: readonly string[]): string[] {
  const more = lines.length > SHOWN ? [`and ${formatCount(lines.length - SHOWN)} more`] : [];
  return [...lines.slice(0, SHOWN), ...more].map((line) => `  ${line}`);
}

/** Nothing is paid for a task that an agent may not be given, or that cannot be graded. */
async function playable(runner: Runner, chosen: Task[], { userModel }: EvalFlags): Promise<Task[]> {
  const script = chosen.find(isUsersScript);
  if (script && userModel === undefined) {
    throw new InputError(
      `The instruction of ${taskLabel(script.task_id)} is a user's script, which the agent may not read. Name a model to play the user with --user-model.`,
    );
  }
  if (!script && userModel !== undefined)
    warn("warning: no instruction is a user's script, so --user-model plays no part");
  showProgress('Looking for hidden values');
  const { tasks, withheld } = await offerOf(runner, chosen);
  const reasons = [...groupBy(withheld, ([, reason]) => reason)].map(([reason, same]) => {
    const others = same.length > 1 ? ` and ${formatCount(same.length - 1)} more` : '';
    return `${same[0]?.[0].task_id ?? ''}${others}: ${reason}`;
  });
  if (tasks.length === 0)
    throw new InputError(['No task can be played.', ...listed(reasons)].join('\n'));
  if (withheld.size > 0)
    warn(
      [
        `warning: ${counted(withheld.size, 'task is', 'tasks are')} left out`,
        ...listed(reasons),
      ].join('\n'),
    );
  return tasks;
}

function tellOfPlan(plan: Plan, { baseUrl, contestant }: EvalOptions): void {
  const { toPlay, finished, outdatedAgents } = plan;
  const done = finished.length > 0 ? `, ${formatCount(finished.length)} recorded already` : '';
  warn(`${contestant.name}: ${counted(toPlay.length, 'episode')} to play${done}.`);
  const elsewhere = finished.find(({ endpoint }) => endpoint !== baseUrl.origin);
  if (elsewhere) {
    warn(
      `warning: ${elsewhere.episode_id} was played at ${String(elsewhere.endpoint)}. If this is another model, name it with --agent`,
    );
  }
  if (finished.length > 0 && contestant.settings.env) {
    warn(
      'warning: recorded episodes are not played again. If your --env or its code has changed, name this run with --agent',
    );
  }
  for (const agent of outdatedAgents)
    warn(`warning: "${agent}" played another version of the release, so its rate may not compare`);
}

function describeEarlyEndings(episodes: readonly Episode[]): string | false {
  const parts = Object.entries(EARLY_ENDINGS).flatMap(([by, words]) => {
    const { length } = episodes.filter(({ ended_by }) => ended_by === by);
    return length > 0 ? `${formatCount(length)} ${words}` : [];
  });
  return parts.length > 0 && `Ended without finish: ${parts.join(', ')}.`;
}

/** An environment may reward a run that hit a limit, or that crashed. */
function hasPassed(episode: Episode): boolean | null {
  if (isCrashed(episode)) return null;
  return limitOf(episode) === undefined ? (episode.passed ?? null) : false;
}

function describeSpending({ tokens, costUsd }: Tally, { agent }: EvalOptions): string {
  return counted(tokens, 'token') + (agent.prices ? `, ${formatCost(costUsd)}` : '');
}

function tellOfProgress(tally: Tally, episode: Episode | undefined, options: EvalOptions): void {
  const { episodes, total, stopped, failedRequests } = tally;
  const crash = episode && !stopped && crashOf(episode);
  if (crash) warn(`${episode.episode_id} crashed: ${crash}.`);
  const isTenth =
    Math.floor((episodes.length * 10) / total) > Math.floor(((episodes.length - 1) * 10) / total);
  // A log gets ten lines, in place of one that rewrites itself.
  if (!process.stderr.isTTY && !(episode && isTenth)) return;
  const graded = episodes.map(hasPassed).filter((passed) => passed !== null);
  const rate =
    graded.length > 0 && `${formatShare(graded.filter(Boolean).length / graded.length)} passed`;
  const parts = [`${formatCount(episodes.length)} of ${formatCount(total)}`, rate];
  const failures = failedRequests > 0 && counted(failedRequests, 'failed request');
  const line = [...parts, describeSpending(tally, options), failures].filter(Boolean).join(', ');
  const bar = '█'.repeat(Math.floor((episodes.length / total) * BAR_WIDTH)).padEnd(BAR_WIDTH, '░');
  if (process.stderr.isTTY) showProgress(`${bar} ${line}`);
  else warn(line);
}

/** A run on the builder's code was graded on that code, which its log alone cannot repeat. */
async function verdictsOf(runner: Runner, runs: readonly Recording[]): Promise<Verdict[]> {
  const verdicts = await verdictsOfRuns(runner.original, runs);
  return verdicts.map((verdict, index) => {
    const episode = runs[index]?.episode;
    if (!episode || !episode.settings || !Object.hasOwn(episode.settings, 'env')) return verdict;
    const passed = hasPassed(episode);
    return { ...verdict, graded: passed, failed: passed === null ? null : !passed, why: null };
  });
}

/** The rates are those of the whole folder, so that its agents are compared. */
async function report(
  runner: Runner,
  tally: Tally,
  options: EvalOptions,
  { json }: EvalFlags,
): Promise<void> {
  const { episodes, total, resumed, tokens, costUsd, stopped } = tally;
  showProgress('Grading');
  const { ended } = await readRecordedFolder(runner.original, await recordedSoFar(options.folder));
  const verdicts = await verdictsOf(runner, ended);
  const stats = statsOf(verdicts);
  const ids = new Set(episodes.map(({ episode_id }) => episode_id));
  const notes = ended.flatMap(({ episode, handoffs = [] }) =>
    ids.has(episode.episode_id) ? handoffs : [],
  );
  const blocked = notes.filter(isBlocked);
  const crashed = episodes.filter(isCrashed).length;
  const unplayed = total - episodes.length;
  const sentBack = notes.filter(({ sent_back }) => sent_back).length;
  if (json) {
    const cost_usd = options.agent.prices ? costUsd : null;
    const needs_person = blocked.map(({ episode_id }) => episode_id);
    const counts = { episodes: total, resumed, crashed, unplayed, tokens, cost_usd };
    const handoffs = { handoffs: notes.length, sent_back: sentBack, needs_person };
    printJson({ ...stats, run: { agent: options.contestant.name, ...counts, ...handoffs } });
    return;
  }
  const isEstimate = episodes.some(({ usage }) => usage?.estimated);
  const lines = [
    ...(stats.agents.length > 0 ? [...describeStats(stats, describeOverruled(verdicts)), ''] : []),
    `This run has used ${describeSpending(tally, options)}.`,
    isEstimate &&
      'The endpoint counted no tokens, so they are estimated from the length of the text.',
    describeEarlyEndings(episodes),
    notes.length > 0 &&
      `${counted(notes.length, 'handoff note')}, ${formatCount(sentBack)} sent back.`,
    blocked.length > 0 &&
      `${counted(blocked.length, 'episode is blocked, and needs', 'episodes are blocked, and need')} a person:`,
    ...listed(
      blocked.map(
        ({ episode_id, manifest }) =>
          `${episode_id ?? ''}: ${[manifest.blockers ?? []].flat().map(valueText).join('; ')}`,
      ),
    ),
    stopped?.by === 'cost' && `${stopped.message}. To go on, raise --max-cost.`,
    crashed + unplayed > 0 &&
      `${formatCount(crashed)} ${stopped ? 'cut short or crashed' : 'crashed'}, ${formatCount(unplayed)} not begun. The same command plays those again.`,
  ];
  print(lines.filter((line) => line !== false).join('\n'));
}
