import { z } from 'zod';
import { getOrInsert } from '../collections';
import { parseMoment } from './dates';
import type { EpisodeEvent } from './episode';
import { isInteger, type JsonObject } from './json';
import { keyTexts, type Key } from './values';

export const NOTE_SCHEMA_VERSION = '1.1';

const RFC_3339 = /^(\d{4}-\d\d-\d\dT\d\d:\d\d):([0-5]\d|60)(?:\.\d+)?(Z|[+-]\d\d:\d\d)$/i;

const text = z.string().min(1, 'must not be empty');
const texts = z.array(z.string());

export const handoffManifestSchema = z.strictObject({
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
  token_snapshot: z
    .custom((value) => isInteger(value) && value >= 0, 'must be an integer, at least 0')
    .meta({ type: 'integer', minimum: 0 }),
  timestamp: z
    .string()
    .refine(isDateTime, 'must be an RFC 3339 date-time, as 2026-03-02T09:30:00Z')
    .meta({ format: 'date-time' }),
  schema_version: text.optional(),
  agent_id: z.string().nullish(),
});

function isDateTime(value: string): boolean {
  const [, minute, , zone = ''] = RFC_3339.exec(value) ?? [];
  return minute !== undefined && parseMoment(minute + zone) !== undefined;
}

export function recordReference({ table, key }: { table: string; key: Key }): string {
  return [table, ...keyTexts(key)].join('/');
}

/** An entry may say more after the record, as in `orders/O-1: shipped`. */
const RECORD_ENDS = /$|[\s:,;(]|\.(?!\d)/g;

export function namesRecord(entry: string, reference: string): boolean {
  return entry.startsWith(reference) && entry.slice(reference.length).search(RECORD_ENDS) === 0;
}

/** The entries of `changed_artifacts` that name records. Others may be paths of files. */
export function claimedRecords(manifest: JsonObject, tables: readonly string[]): string[] {
  const entries = Array.isArray(manifest.changed_artifacts) ? manifest.changed_artifacts : [];
  return entries
    .filter((entry) => typeof entry === 'string')
    .filter((entry) => tables.some((table) => entry.startsWith(`${table}/`)));
}

/** For each record that some events change, the `seq` of the first. They are in order. */
export function firstChanges(events: readonly EpisodeEvent[]): Map<string, number> {
  const first = new Map<string, number>();
  for (const { changes, seq } of events)
    for (const change of changes) getOrInsert(first, recordReference(change), () => seq);
  return first;
}

export function unchangedClaims(
  manifest: JsonObject,
  tables: readonly string[],
  changed: ReadonlyMap<string, number>,
  bySeq = Infinity,
): string[] {
  const isChanged = (reference: string): boolean => (changed.get(reference) ?? NaN) <= bySeq;
  return claimedRecords(manifest, tables).filter(
    (claim) =>
      ![...claim.matchAll(RECORD_ENDS)].some(({ index }) => isChanged(claim.slice(0, index))),
  );
}
