import { groupBy, own, unique } from '../collections';
import { AGENT, type Outcome } from '../format/episode';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../format/json';
import { keyColumns } from '../format/manifest';
import { isKeyPart, valueText } from '../format/values';
import { fetchRecords } from '../tables/rows';
import type { TableStore } from '../tables/table-store';
import { BASE_SNAPSHOT } from '../format/task';
import {
  isFromTo,
  KEY_NAMES,
  PREVIOUS_VERSION_NAMES,
  RESULTING_VERSION_NAMES,
  TABLE_NAMES,
} from './change-shapes';
import { EPISODE_ID_NAMES } from './episodes';
import { fits, inferFields, renameFields, type FieldGuesses } from './fields';
import { looksLikeId, snakeCase } from './names';
import { guessOutcome } from './outcome-words';
import type { ChangeShape, EventMapping, FieldMap } from './schema';

export const EVENT_FIELDS: FieldGuesses = {
  episode_id: { aliases: EPISODE_ID_NAMES, fits: fits.id },
  task_id: { aliases: 'task case_id scenario_id', fits: fits.id },
  seq: { aliases: 'sequence seq_no sequence_number event_index', fits: fits.count },
  step: { aliases: 'step_index step_no turn', fits: fits.count },
  action_id: { aliases: 'event_id call_id request_id', fits: fits.id },
  actor: { aliases: 'role by who actor_id performed_by source', fits: fits.id },
  tool: {
    aliases: 'action tool_name action_name action_type operation op function command method name',
    fits: fits.text,
  },
  type: { aliases: 'kind event_type event', fits: fits.text },
  args: { aliases: 'arguments params parameters input kwargs request', fits: fits.nested },
  outcome: {
    aliases: 'validation validation_outcome validation_result status result verdict ok success',
    fits: fits.scalar,
  },
  reason_code: { aliases: 'reason error_code', fits: fits.text },
  expected_version: { aliases: 'if_version base_version read_version', fits: fits.count },
  idempotency_key: { aliases: 'idem_key retry_key request_key dedupe_key', fits: fits.id },
  previous_version: { aliases: PREVIOUS_VERSION_NAMES, fits: fits.count },
  resulting_version: { aliases: `${RESULTING_VERSION_NAMES} version`, fits: fits.count },
  table: { aliases: TABLE_NAMES, fits: fits.text },
  key: { aliases: `${KEY_NAMES.replace(' id ', ' ')} target_id`, fits: fits.any },
  changes: {
    aliases: 'delta diff state_delta state_diff patch changed changed_fields set updates writes',
    fits: fits.nested,
  },
  before: { aliases: 'old state_before previous_state old_values', fits: isJsonObject },
  after: { aliases: 'new state_after new_state new_values', fits: isJsonObject },
  result: { aliases: 'response output observation', fits: fits.any },
  text: { aliases: 'message content', fits: fits.text },
  at: { aliases: 'timestamp ts time created_at', fits: fits.text },
};

const AGENT_NAME = /agent|assistant|model|llm|bot\b|gpt|claude/i;
const MAX_KEYS_TRIED = 200;

export async function inferEventMapping(
  sample: readonly JsonObject[],
  tables: TableStore,
): Promise<EventMapping> {
  const fields = inferFields(EVENT_FIELDS, sample);
  const valuesOf = (name: string): Json[] => {
    const path = own(fields, name);
    return path === undefined ? [] : sample.flatMap((event) => [memberAt(event, path) ?? null]);
  };
  const wordsOf = (name: string): string[] =>
    valuesOf(name).flatMap((value) => (value === null ? [] : [valueText(value)]));

  const outcomes = unique(wordsOf('outcome')).flatMap((word): [string, Outcome][] => {
    const outcome = guessOutcome(word);
    return outcome ? [[word, outcome]] : [];
  });
  return {
    fields,
    outcomes: Object.fromEntries(outcomes),
    agents: inferAgents(wordsOf('actor')),
    records: await inferRecords(sample, fields, tables),
    change_shape: inferChangeShape(valuesOf('changes')),
  };
}

function inferAgents(actors: string[]): string[] {
  const named = unique(actors).filter((actor) => AGENT_NAME.test(actor));
  if (named.length > 0) return named;
  const byCount = [...groupBy(actors, (actor) => actor)].sort((a, b) => b[1].length - a[1].length);
  return [byCount[0]?.[0] ?? AGENT];
}

function inferChangeShape(changes: Json[]): ChangeShape {
  const hasFromTo = (value: Json): boolean =>
    (isFromTo(value) && Object.keys(value).length === 2) ||
    (typeof value === 'object' && value !== null && Object.values(value).some(hasFromTo));
  const objects = changes.filter(isJsonObject);
  if (objects.some(hasFromTo)) return 'from-to';
  const values = objects.flatMap((change) => Object.values(change));
  const isPair = (value: Json): boolean =>
    Array.isArray(value) && value.length === 2 && !value.every(isJsonObject);
  return values.length > 0 && values.every(isPair) ? 'pairs' : 'values';
}

/** The fields that name the record an event concerns, the likeliest first. */
async function inferRecords(
  sample: readonly JsonObject[],
  fields: FieldMap,
  tables: TableStore,
): Promise<Record<string, string>> {
  const keysByField = new Map<string, Set<string>>();
  const note = (path: string, value: Json | undefined): void => {
    if (!isKeyPart(value) || typeof value === 'boolean') return;
    const keys = keysByField.get(path) ?? new Set();
    if (keys.size < MAX_KEYS_TRIED) keysByField.set(path, keys.add(String(value)));
  };
  for (const event of sample) {
    const { known, rest } = renameFields(event, fields);
    if (fields.key !== undefined && known.table === undefined) note(fields.key, known.key);
    for (const [name, value] of Object.entries(rest)) note(name, value);
    for (const [name, value] of Object.entries(isJsonObject(known.args) ? known.args : {})) {
      note(`${fields.args ?? ''}.${name}`, value);
    }
  }

  const records: [string, string][] = [];
  for (const [path, keys] of keysByField) {
    const table = await tableHolding(path.slice(path.lastIndexOf('.') + 1), [...keys], tables);
    if (table !== undefined) records.push([path, table]);
  }
  return Object.fromEntries(records);
}

async function tableHolding(
  field: string,
  keys: string[],
  tables: TableStore,
): Promise<string | undefined> {
  const keyedBy = tables.names.filter(
    (name) => snakeCase(keyColumns(tables.spec(name)).join(' ')) === snakeCase(field),
  );
  if (keyedBy.length === 1 && field !== 'id') return keyedBy[0];
  // Small numbers are keys of almost any table, so they prove nothing by themselves.
  if (!looksLikeId(field) && keys.every((key) => /^\d+$/.test(key))) return undefined;

  const holders: string[] = [];
  for (const table of tables.names) {
    const refs = keys.map((key) => ({ table, key }));
    const found = await fetchRecords(tables.warehouse.sql, tables, BASE_SNAPSHOT, refs);
    if (found.size * 2 > keys.length) holders.push(table);
  }
  return holders.length === 1 ? holders[0] : undefined;
}
