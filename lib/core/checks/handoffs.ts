import { batches, groupBy } from '../collections';
import type { Handoff } from '../format/handoff';
import {
  claimedRecords,
  firstChanges,
  handoffManifestSchema,
  unchangedClaims,
} from '../format/handoff-manifest';
import { describeShapeProblem, shapeProblems } from '../format/values';
import { inBatches } from '../release/episode-batches';
import type { Item } from '../release/items';
import type { CheckContext } from './context';
import type { Place } from './finding';
import { notApplicable, rawFinding, sentence, skip, type CheckResult, type Site } from './results';
import { typoResults } from './typos';

const NOTES_PER_TURN = 2_000;

export async function checkHandoffs(context: CheckContext): Promise<readonly CheckResult[]> {
  const { release, keys } = context;
  const { tables, beside } = release;
  // What a model claims in a recording that is only being watched is no fault of the release.
  const handoffs = release.handoffs.filter(({ file }) => !beside.some(({ path }) => path === file));
  if (handoffs.length === 0) {
    return [
      notApplicable(
        ['handoff.invalid', 'handoff.unsupported'],
        'The release has no handoff notes.',
      ),
    ];
  }
  const written = handoffs.map(({ text: json, file, line }) => [keys.number(json), file, line]);
  const invalid = await context.once(['handoff.invalid'], undefined, written, () =>
    Promise.resolve(handoffs.flatMap(schemaResults)),
  );
  const unsupported = await context.guard(['handoff.unsupported'], undefined, async () => {
    const inputs = [written, tables.names, (await release.episodes()).id];
    return context.once(['handoff.unsupported'], undefined, inputs, () =>
      claimResults(context, handoffs),
    );
  });
  const typos = handoffs.flatMap((item) => typoResults(item.value, siteOf(item)));
  return [...typos, ...invalid, ...unsupported];
}

function siteOf({ value, file, line }: Item<Handoff>): Site {
  const place: Place =
    line === undefined ? { kind: 'file', path: file } : { kind: 'line', file, line };
  return { subject: value.handoff_id, file, line, place };
}

function schemaResults(item: Item<Handoff>): CheckResult[] {
  const problems = handoffManifestSchema.safeParse(item.value.manifest).error?.issues ?? [];
  return shapeProblems(problems).map((problem) =>
    rawFinding('handoff.invalid', siteOf(item), sentence(describeShapeProblem(problem))),
  );
}

function makesClaims({ release }: CheckContext, { manifest }: Handoff): boolean {
  return claimedRecords(manifest, release.tables.names).length > 0;
}

export async function episodesWithClaims(context: CheckContext): Promise<Set<string>> {
  const ids = new Set<string>();
  for (const some of batches(context.release.handoffs, NOTES_PER_TURN)) {
    await context.pause();
    for (const { value } of some) if (makesClaims(context, value)) ids.add(value.episode_id ?? '');
  }
  return ids;
}

async function claimResults(
  context: CheckContext,
  handoffs: readonly Item<Handoff>[],
): Promise<CheckResult[]> {
  const { release, sql, firstChanges: known } = context;
  const log = await release.episodes();
  const claiming = handoffs.filter(({ value }) => makesClaims(context, value));
  const byEpisode = groupBy(claiming, ({ value }) => log.summaries.get(value.episode_id ?? ''));
  const summaries = [...byEpisode.keys()].filter((summary) => summary !== undefined);
  // Those that this run has checked need no second reading.
  for (const batch of inBatches(summaries.filter(({ id }) => !known.has(id)))) {
    await context.pause();
    const ids = batch.map(({ id }) => id);
    for (const { episode, events } of await log.read(sql, ids))
      known.set(episode.episode_id, firstChanges(events));
  }
  const results: CheckResult[][] = (byEpisode.get(undefined) ?? []).map(({ value }) => [
    skip(['handoff.unsupported'], 'The note names no episode of this release.', value.handoff_id),
  ]);
  for (const some of batches(summaries, NOTES_PER_TURN)) {
    await context.pause();
    for (const summary of some)
      for (const item of byEpisode.get(summary) ?? [])
        results.push(unsupportedClaims(context, item, summary.id));
  }
  return results.flat();
}

function unsupportedClaims(context: CheckContext, item: Item<Handoff>, id: string): CheckResult[] {
  const changed = context.firstChanges.get(id) ?? new Map<string, number>();
  const seq = item.value.seq ?? undefined;
  const place: Place = { kind: 'episode', id, ...(seq !== undefined && { seq }) };
  const when = seq === undefined ? 'never changed it' : `had not changed it by event ${seq}`;
  return unchangedClaims(item.value.manifest, context.release.tables.names, changed, seq)
    .map((claim) => `changed_artifacts names ${claim}, but ${id} ${when}.`)
    .map((message) => rawFinding('handoff.unsupported', { ...siteOf(item), place }, message));
}
