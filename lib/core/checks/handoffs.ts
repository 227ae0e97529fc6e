import { z } from 'zod';
import { groupBy } from '../collections';
import { parseMoment } from '../engine/types/dates';
import type { Handoff } from '../format/handoff';
import { isInteger } from '../format/json';
import { describeIssue, keyTexts, shapeIssues } from '../format/values';
import { inBatches } from '../release/episode-batches';
import type { RecordedEpisode } from '../release/episode-log';
import type { Item } from '../release/items';
import type { CheckContext } from './context';
import type { Place } from './finding';
import { observe, sentence, skip, type Note, type Site } from './notes';

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d):([0-5]\d|60)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

const text = z.string().min(1, 'must not be empty');
const texts = z.array(z.string());

const handoffManifestSchema = z.strictObject({
  goal: text,
  next_safe_action: text,
  decision_rationale: text,
  status: z.enum(['in_progress', 'blocked', 'partial_complete']),
  source_of_truth: texts,
  changed_artifacts: texts,
  commands_and_results: texts,
  verified: texts,
  not_verified: texts,
  assumptions_risks: texts,
  blockers: texts,
  memory_keys: texts,
  token_snapshot: z.custom(
    (value) => isInteger(value) && value >= 0,
    'must be an integer, at least 0',
  ),
  timestamp: z
    .string()
    .refine(isDateTime, 'must be an RFC 3339 date-time, as 2026-03-02T09:30:00Z'),
  schema_version: text.optional(),
  agent_id: z.string().nullish(),
});

function isDateTime(value: string): boolean {
  const [, minute, , zone = ''] = RFC_3339.exec(value) ?? [];
  return minute !== undefined && parseMoment(minute + zone) !== undefined;
}

export async function checkHandoffs(context: CheckContext): Promise<readonly Note[]> {
  const { release, stamps } = context;
  const { handoffs, tables } = release;
  if (handoffs.length === 0) {
    return [skip(['handoff.invalid', 'handoff.unsupported'], 'The release has no handoff notes.')];
  }
  const written = handoffs.map(({ text: json, file, line }) => [stamps.of(json), file, line]);
  const invalid = await context.once(['handoff.invalid'], undefined, written, () =>
    Promise.resolve(handoffs.flatMap(schemaNotes)),
  );
  const unsupported = await context.guard(['handoff.unsupported'], undefined, async () => {
    const inputs = [written, tables.names, (await release.episodes()).eventsTable];
    return context.once(['handoff.unsupported'], undefined, inputs, () => claimNotes(context));
  });
  return [...invalid, ...unsupported];
}

function siteOf({ value, file, line }: Item<Handoff>): Site {
  const place: Place =
    line === undefined ? { kind: 'file', path: file } : { kind: 'line', file, line };
  return { subject: value.handoff_id, file, line, place };
}

function schemaNotes(item: Item<Handoff>): Note[] {
  const issues = handoffManifestSchema.safeParse(item.value.manifest).error?.issues ?? [];
  return shapeIssues(issues).map((issue) =>
    observe('handoff.invalid', siteOf(item), sentence(describeIssue(issue))),
  );
}

/** The entries of `changed_artifacts` that name records. Others may be paths of files. */
function claimsOf({ release }: CheckContext, { manifest }: Handoff): string[] {
  const entries = Array.isArray(manifest.changed_artifacts) ? manifest.changed_artifacts : [];
  return entries
    .filter((entry) => typeof entry === 'string')
    .filter((entry) => release.tables.names.some((table) => entry.startsWith(`${table}/`)));
}

async function claimNotes(context: CheckContext): Promise<Note[]> {
  const { release, sql } = context;
  const log = await release.episodes();
  const claiming = release.handoffs.filter(({ value }) => claimsOf(context, value).length > 0);
  const byEpisode = groupBy(claiming, ({ value }) => log.summaries.get(value.episode_id ?? ''));

  const notes: Note[][] = (byEpisode.get(undefined) ?? []).map(({ value }) => [
    skip(['handoff.unsupported'], 'The note names no episode of this release.', value.handoff_id),
  ]);
  for (const summaries of inBatches(
    [...byEpisode.keys()].filter((summary) => summary !== undefined),
  )) {
    await context.pause();
    const episodes = await log.read(
      sql,
      summaries.map(({ id }) => id),
    );
    episodes.forEach((recorded, index) => {
      const items = byEpisode.get(summaries[index]) ?? [];
      notes.push(items.flatMap((item) => unsupportedClaims(context, item, recorded)));
    });
  }
  return notes.flat();
}

function unsupportedClaims(
  context: CheckContext,
  item: Item<Handoff>,
  { episode: { episode_id: id }, events }: RecordedEpisode,
): Note[] {
  const seq = item.value.seq ?? undefined;
  const changed = new Set(
    events
      .filter((event) => event.seq <= (seq ?? Infinity))
      .flatMap(({ changes }) => changes)
      .map(({ table, key }) => [table, ...keyTexts(key)].join('/')),
  );
  const place: Place = { kind: 'episode', id, ...(seq !== undefined && { seq }) };
  const when = seq === undefined ? 'never changed it' : `had not changed it by event ${seq}`;
  return claimsOf(context, item.value)
    .filter((claim) => !changed.has(claim))
    .map((claim) => `changed_artifacts names ${claim}, but ${id} ${when}.`)
    .map((message) => observe('handoff.unsupported', { ...siteOf(item), place }, message));
}
