import { z } from 'zod';
import { eventChangeSchema, targetRowSchema } from './change';
import { outcomeWord } from './outcomes';
import { finishSchema } from './task';
import { integer, jsonValue, key, namedMap } from './values';

export { isOutcome, OUTCOMES, type Outcome } from './outcomes';

export const AGENT = 'agent';

/** Logs have many names for such a field, so one that is near it is no misspelling. */
const aliased = jsonValue.optional().meta({ 'x-aliased': true });

/** Releases have long been free to use these names. A value of another kind is passed over. */
function whereItFits<T>(
  schema: z.ZodType<T>,
): z.ZodOptional<z.ZodCatch<z.ZodType<T | null | undefined>>> {
  return schema.nullish().catch(undefined).optional().meta({ 'x-aliased': true });
}

/** A run that crashed is ungraded. One that hit a limit, such as of turns or tokens, fails. */
export type RunError = { kind: 'crash' | 'limit'; message: string };

const assertionSchema = z.object({
  text: z.string(),
  passed: z.boolean(),
  reason: z.string().optional(),
});
export type Assertion = z.infer<typeof assertionSchema>;

export const episodeSchema = z.looseObject({
  episode_id: z.string().min(1, 'must not be empty'),
  task_id: z.string().nullish(),
  agent: z.string().nullish(),
  outcome: finishSchema.nullish(),
  /** The verdict that the environment recorded. */
  passed: z.boolean().nullish(),
  graded_by: whereItFits(
    z.literal('waybill').describe("`passed` is Waybill's own grade, from when it ran."),
  ),
  db_match: z.boolean().nullish().describe("The environment's own check of its database."),
  derived_changes: z
    .boolean()
    .nullish()
    .describe('Its log is a transcript, which states no writes.'),
  task_optional: whereItFits(z.boolean().describe('Its task need not be in the release.')),
  error: aliased.describe('{"kind": "crash" or "limit", "message"}. Any other error is a crash.'),
  termination_reason: aliased.describe('Such as "max_steps" or "infrastructure_error".'),
  reward: whereItFits(z.number()),
  scores: whereItFits(namedMap(z.number())),
  trial: whereItFits(z.int()),
  target: aliased.describe('The answer that the scorer wanted.'),
  explanation: whereItFits(z.string().describe('What the scorer said of the run.')),
  assertions: whereItFits(z.array(assertionSchema).describe('What the environment checked.')),
  task_differs: whereItFits(
    z.array(z.string()).describe('It ran on a version of its task that differs in these parts.'),
  ),
  end_rows: z.array(targetRowSchema).nullish(),
  usage: z.looseObject({ tokens: z.number().nullish(), cost_usd: z.number().nullish() }).nullish(),
});
export type Episode = z.infer<typeof episodeSchema>;

export const eventSchema = z.looseObject({
  episode_id: z.string().min(1, 'must not be empty'),
  task_id: aliased.describe('For an episode that has no line of its own.'),
  seq: z.int(),
  step: z.int().nullish(),
  action_id: z.string().nullish(),
  type: z.enum(['call', 'scheduled', 'message']),
  actor: z.string().default(AGENT),
  tool: z.string().nullish(),
  args: jsonValue.optional(),
  outcome: outcomeWord.nullish(),
  reason_code: z.string().nullish(),
  /** The record that the event concerns, where no tool contract says so. */
  record: z.looseObject({ table: z.string(), key }).optional(),
  previous_version: integer.nullish(),
  resulting_version: integer.nullish(),
  changes: z.array(eventChangeSchema).default([]),
  result: jsonValue.optional(),
  dropped: z.boolean().nullish(),
  text: z.string().nullish(),
  role: whereItFits(z.string().describe('Such as system, user, assistant or tool.')),
  reasoning: whereItFits(z.string().describe("The model's thinking, which nobody was told.")),
  thread: whereItFits(z.string().describe('The sub-agent in whose conversation it stands.')),
  copied: jsonValue
    .describe('Copied from earlier in the run: each {role, text} or {tool, args, result}.')
    .optional(),
  agent_id: aliased.describe('Where agents hand off to each other: the one at work.'),
  turn: aliased.describe("The number of the model's reply that it came from."),
  finish_reason: aliased.describe('Of a reply: "length", "refusal" or "content_filter".'),
  at: z.string().nullish(),
  /** On a message that stands for the agent's `finish`: what it declared. */
  finish: finishSchema.partial().nullish(),
});
export type EpisodeEvent = z.infer<typeof eventSchema>;

export function roleOf({ role, actor }: EpisodeEvent): string {
  return role ?? (actor === AGENT ? 'assistant' : actor);
}

/** Which of an episode's agents an event belongs to, where they take turns. */
export function agentIdOf({ agent_id: id, actor, role }: EpisodeEvent): string | undefined {
  return typeof id === 'string' && (actor === AGENT || role === 'note') ? id : undefined;
}

/** The agent ends an episode with it, so no release may define it. */
export const FINISH_TOOL = 'finish';
