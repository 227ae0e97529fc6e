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

const NO_EPISODE = 'The note names no episode of this release.';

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
  const invalid = await context.once(['handoff.invalid'], undefined, written, async () =>
    (await context.mapInTurns(handoffs, schemaResults)).flat(),
  );
  const unsupported = await context.guard(['handoff.unsupported'], undefined, async () => {
    const inputs = [written, tables.names, (await release.episodes()).id];
    return context.once(['handoff.unsupported'], undefined, inputs, () =>
      claimResults(context, handoffs),
    );
  });
  const typos = await context.mapInTurns(handoffs, (item) => typoResults(item.value, siteOf(item)));
  return [...typos.flat(), ...invalid, ...unsupported];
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

/** Those that claim to have changed records, by the id of their episode. */
export async function claimingNotes(
  context: CheckContext,
  handoffs: readonly Item<Handoff>[],
): Promise<Map<string, Item<Handoff>[]>> {
  const { names } = context.release.tables;
  const byEpisode = await context.groupInTurns(handoffs, ({ value }) =>
    claimedRecords(value.manifest, names).length > 0 ? (value.episode_id ?? '') : undefined,
  );
  byEpisode.delete(undefined);
  return byEpisode as Map<string, Item<Handoff>[]>;
}

async function claimResults(
  context: CheckContext,
  handoffs: readonly Item<Handoff>[],
): Promise<CheckResult[]> {
  const { release, sql, firstChanges: known } = context;
  const log = await release.episodes();
  const byEpisode = await claimingNotes(context, handoffs);
  // Those that this run has checked need no second reading.
  const unread = [...byEpisode.keys()].filter((id) => !known.has(id));
  for (const batch of inBatches(unread.flatMap((id) => log.summaries.get(id) ?? []))) {
    await context.pause();
    const ids = batch.map(({ id }) => id);
    for (const { episode, events } of await log.read(sql, ids))
      known.set(episode.episode_id, firstChanges(events));
  }
  const results = await context.mapInTurns([...byEpisode], ([id, items]) =>
    items.flatMap((item): CheckResult[] => {
      const changed = known.get(id);
      if (changed) return unsupportedClaims(context, item, id, changed);
      return [skip(['handoff.unsupported'], NO_EPISODE, item.value.handoff_id)];
    }),
  );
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
