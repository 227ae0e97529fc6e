import { crashOf, isEarlyEnding } from '../format/ending';
import { isOutcome, type Episode } from '../format/episode';
import { describeSlips, slipsOf } from '../format/slips';
import { allowedOutcomes, type Task } from '../format/task';
import type { Release } from '../release/release';
import { isWrite } from './by-calls';
import type { Gradable, Grade, Ungraded } from './grade';

/** Why the record of a run cannot carry any verdict, whatever its task. */
export function whyUnusable(
  release: Release,
  { episode, events, log }: Gradable,
  task: Task | undefined,
): Ungraded | undefined {
  const crash = crashOf(episode) ?? crashOf(endingInOutcome(release, episode, task));
  if (crash !== undefined) return { ungraded: 'crashed', reason: `The run crashed: ${crash}.` };
  const slips = slipsOf(episode);
  if (slips.length > 0) return lacking(`The log cannot be trusted: ${describeSlips(slips)}.`);
  if (log?.fault !== undefined) return lacking(`Its events are not whole: ${log.fault}.`);
  // An empty `end_rows` is how a run that made no call differs from one whose events were lost.
  if (log && events.length === 0 && !episode.end_rows) {
    return lacking('None of its events were read, and it has no end_rows.');
  }
  return undefined;
}

/** Another tool may write `error` where the agent's outcome would stand. */
function endingInOutcome({ mapping }: Release, episode: Episode, task: Task | undefined): Episode {
  const word = mapping.episodes && episode.outcome?.outcome;
  const isEnding =
    isEarlyEnding(word) && !(task && allowedOutcomes(task).some(({ outcome }) => outcome === word));
  return { episode_id: episode.episode_id, ...(isEnding && { termination_reason: word }) };
}

/** Why the record does not show what this method compares. */
export function whyUnseen(
  release: Release,
  one: Gradable,
  method: Grade['method'],
): Ungraded | undefined {
  const { episode, events, log } = one;
  if (!log) return undefined;
  if (method === 'calls' && hasOnlyRows(one)) {
    return lacking('It has end_rows but no events, and its task is graded by calls.');
  }
  if (method === 'state' && (log.hasChanges || episode.end_rows)) return undefined;
  const unseen = events.find(({ type, tool, outcome, changes }) => {
    const isKnown = isOutcome(outcome ?? '');
    const isUnclear =
      method === 'calls'
        ? !isKnown
        : (!isKnown || outcome === 'applied') && !changes.some(({ op }) => op === 'delete');
    return type === 'call' && isUnclear && isWrite(release, tool ?? '');
  });
  if (!unseen) return undefined;
  const call = `${unseen.tool ?? 'the call'} (event ${unseen.seq})`;
  return lacking(
    method === 'calls'
      ? `The log does not say whether ${call} succeeded.`
      : `No changes were read from its log, so what ${call} wrote is not known.`,
  );
}

/** For an episode with no other fault: why it cannot be said to have passed. */
export function whyUnproven(one: Gradable, task: Task, isUntold: boolean): Ungraded | undefined {
  if (isUntold) {
    return lacking('The task lists facts to tell, and the log holds no answers or messages.');
  }
  if (hasOnlyRows(one) && (task.forbidden ?? []).length > 0) {
    return lacking('The task forbids some calls, and the episode has end_rows but no events.');
  }
  return undefined;
}

/** It changed rows, so it made calls, and they are not in the log. */
export function hasOnlyRows({ episode, events }: Gradable): boolean {
  return (episode.end_rows ?? []).length > 0 && !events.some(({ type }) => type === 'call');
}

export function lacking(reason: string): Ungraded {
  return { ungraded: 'events', reason };
}
