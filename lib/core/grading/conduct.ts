import { unique } from '../collections';
import type { EpisodeEvent } from '../format/episode';
import { allowedOutcomes, type AllowedOutcome, type Finish, type Task } from '../format/task';
import { difference, type Difference } from './grade';

export interface OutcomeVerdict {
  /** The allowed outcomes whose expected states the episode is held against. One must be met. */
  candidates: AllowedOutcome[];
  differences: Difference[];
}

/** An episode that states no outcome, or a task that lists none, leaves the state to decide. */
export function judgeOutcome(task: Task, stated: Finish | null | undefined): OutcomeVerdict {
  const allowed = allowedOutcomes(task);
  if (!stated || allowed.length === 0) return { candidates: allowed, differences: [] };

  const named = allowed.filter(({ outcome }) => outcome === stated.outcome);
  if (named.length === 0) {
    const expected = unique(allowed.map(({ outcome }) => outcome));
    const wrong = difference('outcome', { expected, actual: stated.outcome });
    return { candidates: allowed, differences: [wrong] };
  }

  const actual = stated.reason_code ?? null;
  const justified = named.filter(
    ({ reason_codes: codes = [] }) => codes.length === 0 || codes.some((code) => code === actual),
  );
  if (justified.length > 0) return { candidates: justified, differences: [] };
  const expected = unique(named.flatMap(({ reason_codes: codes = [] }) => codes));
  const wrong = difference('outcome', { column: 'reason_code', expected, actual });
  return { candidates: named, differences: [wrong] };
}

export function forbiddenCalls(task: Task, events: readonly EpisodeEvent[]): Difference[] {
  const rules = (task.forbidden ?? []).filter((rule) => (rule.tool ?? rule.outcome) !== undefined);
  if (rules.length === 0) return [];
  return events.flatMap(({ type, tool = null, outcome = null, seq }) => {
    const isForbidden = rules.some(
      (rule) => (rule.tool ?? tool) === tool && (rule.outcome ?? outcome) === outcome,
    );
    if (type !== 'call' || !isForbidden) return [];
    return [difference('forbidden', { actual: { tool, outcome }, seq, tool: tool ?? '' })];
  });
}
