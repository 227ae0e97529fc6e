import { groupBy } from '../collections';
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

async function claimResults(
  context: CheckContext,
  handoffs: readonly Item<Handoff>[],
): Promise<CheckResult[]> {
  const { release, sql } = context;
  const log = await release.episodes();
  const claiming = handoffs.filter(
    ({ value }) => claimedRecords(value.manifest, release.tables.names).length > 0,
  );
  const byEpisode = groupBy(claiming, ({ value }) => log.summaries.get(value.episode_id ?? ''));

  const results: CheckResult[][] = (byEpisode.get(undefined) ?? []).map(({ value }) => [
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
    episodes.forEach(({ episode, events }, index) => {
      const changed = firstChanges(events);
      const items = byEpisode.get(summaries[index]) ?? [];
      results.push(
        items.flatMap((item) => unsupportedClaims(context, item, episode.episode_id, changed)),
      );
    });
  }
  return results.flat();
}

function unsupportedClaims(
  context: CheckContext,
  item: Item<Handoff>,
  id: string,
  changed: ReadonlyMap<string, number>,
): CheckResult[] {
  const seq = item.value.seq ?? undefined;
  const place: Place = { kind: 'episode', id, ...(seq !== undefined && { seq }) };
  const when = seq === undefined ? 'never changed it' : `had not changed it by event ${seq}`;
  return unchangedClaims(item.value.manifest, context.release.tables.names, changed, seq)
    .map((claim) => `changed_artifacts names ${claim}, but ${id} ${when}.`)
    .map((message) => rawFinding('handoff.unsupported', { ...siteOf(item), place }, message));
}
