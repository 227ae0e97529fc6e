import { omit } from '../collections';
import { episodeSchema, type Episode } from '../format/episode';
import type { Json, JsonObject } from '../format/json';
import { parseShape } from '../format/values';
import { asId, fits, renameFields, type FieldGuesses } from './fields';
import type { Mapping } from './schema';

export const EPISODE_ID_NAMES =
  'run_id episode run rollout_id trajectory_id trace_id session_id attempt_id simulation_id';

export const EPISODE_FIELDS: FieldGuesses = {
  episode_id: { aliases: `${EPISODE_ID_NAMES} id`, fits: fits.id },
  task_id: { aliases: 'task case_id scenario_id', fits: fits.id },
  agent: { aliases: 'model agent_id agent_name llm', fits: fits.id },
  passed: {
    aliases: 'pass success succeeded verdict reward score result status',
    fits: (value) => verdictOf(value) !== undefined,
  },
  outcome: { aliases: 'final_outcome declared_outcome', fits: fits.any },
  reason_code: { aliases: 'reason', fits: fits.text },
  end_rows: { aliases: 'final_rows', fits: fits.list },
  usage: { aliases: 'usage', fits: fits.nested },
};

export function readEpisode(value: JsonObject, mapping: Mapping['episodes']): Episode {
  if (!mapping) return parseShape(episodeSchema, value);
  const { known, rest } = renameFields(value, mapping.fields);
  const { outcome, reason_code, ...others } = known;
  return parseShape(episodeSchema, {
    ...omit(rest, Object.keys(EPISODE_FIELDS)),
    ...others,
    episode_id: asId(known.episode_id),
    task_id: asId(known.task_id),
    agent: asId(known.agent),
    outcome: typeof outcome === 'string' ? { outcome, reason_code } : outcome,
    passed: known.passed === undefined ? undefined : (verdictOf(known.passed) ?? known.passed),
  });
}

function verdictOf(value: Json): boolean | undefined {
  if (typeof value === 'boolean') return value;
  if (typeof value === 'number') return value >= 0 && value <= 1 ? value === 1 : undefined;
  if (typeof value !== 'string') return undefined;
  if (/^(pass(ed)?|success|succeeded|true)$/i.test(value)) return true;
  return /^(fail(ed|ure)?|false)$/i.test(value) ? false : undefined;
}
