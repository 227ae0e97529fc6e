import { Scope } from '../../engine/cel/expression';
import { toCel } from '../../engine/cel/convert';
import { Meter } from '../../engine/cel/meter';
import { contractOf } from '../../engine/contract/contract';
import { Fault } from '../../engine/fault';
import { toolsByName } from '../../engine/setting';
import { settleAll, Snapshot } from '../../engine/state/snapshot';
import type { TargetRow } from '../../format/change';
import type { EpisodeEvent } from '../../format/episode';
import { isJsonObject } from '../../format/json';
import { keyColumns } from '../../format/manifest';
import { isKey } from '../../format/values';
import { History } from '../../grading/history';
import type { Release } from '../../release/release';
import { keyOfRow, type RecordRef } from '../../tables/rows';
import { sentence } from '../notes';
import type { EpisodeSubject } from './subject';

export function recordOfEndRow({ tables }: Release, end: TargetRow): RecordRef | undefined {
  const { table, row } = end;
  const key = end.key ?? (row ? keyOfRow(keyColumns(tables.spec(table)), row) : undefined);
  return key === undefined ? undefined : { table, key };
}

/** The row that a call is about: as the log states it, or else as its contract works it out. */
function targetOf(release: Release, event: EpisodeEvent): RecordRef | undefined {
  const { record, type, tool: name, args, actor, outcome } = event;
  if (record) return record;
  const tool =
    type === 'call' && outcome !== 'invalid' ? toolsByName(release).get(name ?? '') : undefined;
  const target = tool && contractOf(tool).target;
  if (!target || !isJsonObject(args)) return undefined;

  const scope = new Scope(new Meter(String));
  scope.variables.set('args', toCel(args)).set('actor', actor);
  try {
    const key = target.key.json(scope);
    return isKey(key) ? { table: target.table, key } : undefined;
  } catch (error) {
    if (error instanceof Fault) return undefined;
    throw error;
  }
}

/** Replays, side by side, the episodes that have not been, with every row that they speak of. */
export async function replayAll(
  release: Release,
  subjects: readonly EpisodeSubject[],
): Promise<void> {
  const jobs = subjects.flatMap((subject) => {
    if (subject.history !== undefined) return [];
    if (subject.snapshot === undefined) {
      subject.history = 'Its snapshot is not known.';
      return [];
    }
    const { events, episode } = subject;
    subject.targets = events.map((event) => targetOf(release, event));
    const ends = (episode.end_rows ?? []).map((end) => recordOfEndRow(release, end));
    const wanted = [...subject.targets, ...ends].filter((record) => record !== undefined);
    const snapshot = Snapshot.of(release.tables, subject.snapshot);
    const attempt = (): void => {
      try {
        subject.history = new History(snapshot, events, wanted);
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        subject.history = sentence(error.message);
      }
    };
    return [{ snapshot, attempt }];
  });
  await settleAll(jobs);
}
