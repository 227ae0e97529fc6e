import { own } from '../collections';
import { InputError } from '../errors';
import { AGENT, eventSchema, type EpisodeEvent } from '../format/episode';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../format/json';
import { keyColumns } from '../format/manifest';
import { isKey, parseShape, rowId, valueText } from '../format/values';
import { keyOfRow, type RecordRef } from '../tables/rows';
import {
  readChanges,
  valuesBetween,
  withoutVersion,
  type LooseChange,
  type ShapeContext,
} from './change-shapes';
import { asId, asInteger, renameFields, type Renamed } from './fields';
import { guessOutcome, soundsLikeRead } from './outcome-words';
import type { EventMapping, Mapping } from './schema';

type Known = Renamed['known'];
type Tables = Mapping['tables'];

/**
 * One line of an events file as an event. `nextSeq` numbers the events of a log that has no `seq`.
 * Throws an `InputError` that says why the line is no event.
 */
export function readEvent(
  value: JsonObject,
  { events: mapping, tables }: Pick<Mapping, 'events' | 'tables'>,
  nextSeq: (episodeId: string) => number,
): EpisodeEvent {
  if (!mapping) return parseShape(eventSchema, value);
  const { known, rest } = renameFields(value, mapping.fields);
  // A log with one run for each task often has no id for the run.
  const episodeId = asId(
    mapping.fields.episode_id === undefined ? known.task_id : known.episode_id,
  );
  if (typeof episodeId !== 'string') {
    throw new InputError(`${mapping.fields.episode_id ?? 'episode_id'} is missing`);
  }

  const actor = known.actor === undefined ? undefined : valueText(known.actor);
  const isAgent = actor === undefined || mapping.agents.includes(actor);
  const record = recordOf(value, known, mapping, tables);
  const changes = changesOf(known, { tables, shape: mapping.change_shape, record });
  const type = typeOf(known, isAgent);
  const own = changes.find((change) => isAbout(change, record));
  const hasArgs = mapping.fields.args !== undefined;

  return parseShape(eventSchema, {
    ...(hasArgs && { dropped: rest.dropped }),
    episode_id: episodeId,
    task_id: asId(known.task_id),
    seq: mapping.fields.seq === undefined ? nextSeq(episodeId) : asInteger(known.seq),
    step: asInteger(known.step),
    action_id: asId(known.action_id),
    type,
    actor: isAgent && mapping.agents.length <= 1 ? AGENT : actor,
    tool: known.tool ?? (type === 'call' ? known.type : undefined),
    args: type === 'message' ? undefined : argsOf(known, hasArgs ? known.args : rest),
    outcome: type === 'message' ? undefined : outcomeOf(known, mapping, changes),
    reason_code: known.reason_code,
    record,
    previous_version: asInteger(known.previous_version) ?? own?.previous_version,
    resulting_version: asInteger(known.resulting_version) ?? own?.resulting_version,
    changes,
    result: known.result,
    text: known.text,
    at: known.at,
  });
}

function isAbout(change: LooseChange, record: RecordRef | undefined): boolean {
  if (!record || change.key === undefined) return false;
  return rowId(change.table, change.key) === rowId(record.table, record.key);
}

function recordOf(
  value: JsonObject,
  known: Known,
  mapping: EventMapping,
  tables: Tables,
): RecordRef | undefined {
  const stated = isJsonObject(value.record) ? value.record : known;
  if (typeof stated.table === 'string') {
    const key = stated.key ?? keyOfRow(keyColumns(own(tables, stated.table)), value) ?? value.id;
    if (isKey(key)) return { table: stated.table, key };
  }
  for (const [path, table] of Object.entries(mapping.records)) {
    const key = memberAt(value, path);
    if (isKey(key)) return { table, key };
  }
  return undefined;
}

function changesOf(known: Known, context: ShapeContext): LooseChange[] {
  const { record, tables } = context;
  const previous = asInteger(known.previous_version);
  const resulting = asInteger(known.resulting_version);
  const changes = known.changes === undefined ? [] : readChanges(known.changes, context);

  if (record && changes.length === 0) {
    const values = isJsonObject(known.after)
      ? valuesBetween(known.before, known.after)
      : { set: {} };
    const bumped = previous !== undefined && resulting !== undefined && previous !== resulting;
    if (bumped || Object.keys(values.set).length > 0) {
      changes.push({ ...record, op: 'update', ...values });
    }
  }
  return changes.map((change) => {
    const isTarget = isAbout(change, record) || (!record && changes.length === 1);
    const versions = isTarget && {
      previous_version: change.previous_version ?? previous,
      resulting_version: change.resulting_version ?? resulting,
    };
    return withoutVersion({ ...change, ...versions }, tables);
  });
}

function typeOf(known: Known, isAgent: boolean): EpisodeEvent['type'] {
  if (known.type === 'call' || known.type === 'scheduled' || known.type === 'message') {
    return known.type;
  }
  const acts = (known.tool ?? known.changes ?? known.after ?? known.outcome) !== undefined;
  if (!acts && known.text !== undefined) return 'message';
  return isAgent ? 'call' : 'scheduled';
}

function argsOf(known: Known, given: Json | undefined): Json {
  if (given !== undefined && !isJsonObject(given)) return given;
  const { expected_version: version, idempotency_key: key } = known;
  return {
    ...given,
    ...(version !== undefined && { expected_version: asInteger(version) ?? version }),
    ...(key !== undefined && { idempotency_key: key }),
  };
}

function outcomeOf(
  known: Known,
  mapping: EventMapping,
  changes: LooseChange[],
): string | undefined {
  const word = known.outcome === undefined ? undefined : valueText(known.outcome);
  const isRead =
    changes.length === 0 && typeof known.tool === 'string' && soundsLikeRead(known.tool);
  if (word === undefined) {
    if (changes.length > 0) return 'applied';
    return isRead ? 'read' : undefined;
  }
  const outcome = own(mapping.outcomes, word) ?? guessOutcome(word) ?? word;
  // Most logs have one word for any success.
  return outcome === 'applied' && word !== 'applied' && isRead ? 'read' : outcome;
}
