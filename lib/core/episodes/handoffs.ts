import { unique } from '../collections';
import { AGENT, isOutcome, type EpisodeEvent } from '../format/episode';
import type { Handoff } from '../format/handoff';
import {
  firstChanges,
  NOTE_SCHEMA_VERSION,
  recordReference,
  unchangedClaims,
} from '../format/handoff-manifest';
import type { JsonObject } from '../format/json';
import { valueText } from '../format/values';
import type { Inspection } from '../release/context';
import { isRefusal } from '../release/episode-log';
import { timeline, type Step } from './timeline';

export interface NotePlace {
  episodeId: string;
  seq: number;
}

/** The entries of a note that its episode's events, up to the note, do not bear out. */
export async function unsupportedEntries(
  { release, sql }: Inspection,
  { handoff }: { handoff: Handoff },
): Promise<string[]> {
  const [recorded] = await (await release.episodes()).read(sql, [handoff.episode_id ?? '']);
  if (!recorded) return [];
  const events = recorded.events.filter(({ seq }) => seq <= (handoff.seq ?? Infinity));
  // Only entries of the form `tool: outcome` can be checked against the log.
  const results = [handoff.manifest.commands_and_results ?? []]
    .flat()
    .map(valueText)
    .filter((entry) => {
      const [, tool, outcome = ''] = /^([\w.-]+): (\w+)/.exec(entry) ?? [];
      return (
        isOutcome(outcome) &&
        !events.some((event) => event.tool === tool && event.outcome === outcome)
      );
    });
  return [
    ...unchangedClaims(handoff.manifest, release.tables.names, firstChanges(events)),
    ...results,
  ];
}

/** A valid note from what the agent had done and seen by an event, for a person to finish. */
export async function draftHandoff(
  inspection: Inspection,
  { episodeId, seq, now }: NotePlace & { now: string },
): Promise<JsonObject> {
  const { episode, steps } = await timeline(inspection, { id: episodeId });
  const calls = steps.filter(
    ({ event }) => event.seq <= seq && event.type === 'call' && event.actor === AGENT,
  );
  const events = calls.map(({ event }) => event);
  const task = inspection.release.task(episode.task_id ?? '')?.value;
  const { verified, unverified } = confirmations(calls);
  const last = events.at(-1);
  const blocker = last && isRefusal(last.outcome) && !last.dropped ? last : undefined;

  return {
    goal: task?.instruction || `Go on with ${episodeId}`,
    status: blocker
      ? 'blocked'
      : verified.length + unverified.length > 0
        ? 'partial_complete'
        : 'in_progress',
    source_of_truth: unique(
      calls.flatMap(({ record }) => (record ? [recordReference(record)] : [])),
    ),
    changed_artifacts: unique(events.flatMap(({ changes }) => changes.map(recordReference))),
    commands_and_results: events.map(resultLine),
    verified,
    not_verified: unverified,
    assumptions_risks: events.some(({ dropped }) => dropped)
      ? ['A response was lost, so the agent may not know that its call ran.']
      : [],
    blockers: blocker ? [resultLine(blocker)] : [],
    next_safe_action: nextSafeAction(events),
    decision_rationale: `Drafted from the events of ${episodeId} up to event ${seq}.`,
    memory_keys: [],
    // A log has no running count, and the episode's total is true only at its end.
    token_snapshot: seq === steps.at(-1)?.event.seq ? Math.round(episode.usage?.tokens ?? 0) : 0,
    timestamp: now,
    schema_version: NOTE_SCHEMA_VERSION,
    agent_id: episode.agent ?? null,
  };
}

function resultLine({ tool, outcome, reason_code: reason, dropped }: EpisodeEvent): string {
  const remark = dropped ? 'response lost' : reason;
  return `${tool ?? 'call'}: ${outcome ?? 'unknown'}${remark ? ` (${remark})` : ''}`;
}

/** A changed row is verified once a result has shown it since its last change. */
function confirmations(calls: readonly Step[]): { verified: string[]; unverified: string[] } {
  const isShown = new Map<string, boolean>();
  for (const { event, record } of calls) {
    for (const change of event.changes) isShown.set(recordReference(change), false);
    const target = record && recordReference(record);
    if (target && isShown.has(target) && !event.dropped && !isRefusal(event.outcome))
      isShown.set(target, true);
  }
  const those = (shown: boolean): string[] =>
    [...isShown.keys()].filter((row) => isShown.get(row) === shown);
  return { verified: those(true), unverified: those(false) };
}

function nextSafeAction(events: readonly EpisodeEvent[]): string {
  const last = events.at(-1);
  if (last?.dropped)
    return `Call ${last.tool ?? 'the tool'} again with the same arguments and the same idempotency key.`;
  const lost = events.find(
    ({ dropped, tool, changes }) => dropped && tool === last?.tool && changes.length > 0,
  );
  if (lost && isRefusal(last?.outcome ?? null))
    return `Read the record and confirm before any retry: the call of event ${lost.seq} took effect, although its response was lost.`;
  if (last?.outcome === 'conflict' || last?.outcome === 'key_reused')
    return 'Read the record again, then retry with its current version and a new idempotency key.';
  if (last?.outcome === 'rejected')
    return 'Do not retry the rejected call unchanged. See what the policy says for its reason.';
  return 'Read the records again before any write.';
}
