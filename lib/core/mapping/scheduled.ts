import { omit } from '../collections';
import { isJsonObject, type Json, type JsonObject } from '../format/json';
import { readChanges } from './change-shapes';
import { withoutVersion, type LooseChange, type ShapeContext } from './change-values';
import { operationCalled, TABLE_NAMES } from './change-words';
import { asInteger, nameAmong, valueAmong } from './fields';

export const STEP_NAMES = 'step at_step before_step on_step at turn';
export const ACTOR_NAMES = 'actor role by who source';
export const CHANGES_NAMES = 'changes delta effects mutations';
const TEXT_NAMES = 'text message content';
const DESCRIBING = [STEP_NAMES, ACTOR_NAMES, 'after_step', 'tool', 'fault', 'note description'];

/** Changes as a task states them: without versions or old values. */
export function taskChanges(value: Json, context: ShapeContext): Partial<LooseChange>[] {
  return readChanges(value, context).map((change) => {
    const { table, key, op, set, upsert } = withoutVersion(change, context.tables);
    return { table, key, op, set, ...(upsert && { upsert }) };
  });
}

/** `firstStep` is the number that the tasks give to the agent's first call. */
export function translateScheduled(event: Json, context: ShapeContext, firstStep = 1): unknown {
  if (!isJsonObject(event)) return event;
  const after = asInteger(valueAmong(event, 'after_step'));
  const before = asInteger(valueAmong(event, STEP_NAMES));
  const step = before === undefined ? undefined : Number(before) + 1 - firstStep;
  const kind = valueAmong(event, 'fault type kind');
  const dropsResponse =
    typeof kind === 'string' && /(drop|los[te]).*response|response.*(drop|los[st])/i.test(kind);

  const isRow = nameAmong(event, TABLE_NAMES) !== undefined;
  const text = isRow ? undefined : valueAmong(event, TEXT_NAMES);
  // Beside a table, `type` may be the operation and `text` a column.
  const keepsKind = isRow && operationCalled(kind) !== undefined;
  const body = without(event, [
    ...DESCRIBING,
    ...(keepsKind ? [] : ['type kind']),
    ...(isRow ? [] : [TEXT_NAMES]),
  ]);
  const listed = isRow ? undefined : valueAmong(body, CHANGES_NAMES);
  return {
    step: after === undefined ? step : Number(after) + 1,
    actor: valueAmong(event, ACTOR_NAMES) ?? undefined,
    tool: event.tool ?? undefined,
    fault: dropsResponse ? 'drop_response' : event.fault,
    ...(text !== undefined && { text }),
    changes:
      dropsResponse && listed === undefined ? undefined : taskChanges(listed ?? body, context),
  };
}

function without(item: JsonObject, groups: string[]): JsonObject {
  return omit(
    item,
    groups.flatMap((names) => nameAmong(item, names) ?? []),
  );
}
