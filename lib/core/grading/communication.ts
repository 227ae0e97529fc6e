import { FINISH_TOOL } from '../engine/contract/contract';
import { AGENT, type Episode, type EpisodeEvent } from '../format/episode';
import { memberAt, visitScalars, type Json } from '../format/json';
import type { Task } from '../format/task';
import { valueText } from '../format/values';
import { FINISHED_LABEL } from '../mapping/events';
import { difference, type Difference, type Gradable } from './grade';
import { statesFact } from './states-fact';

/** tau2-bench lists facts also on tasks whose reward leaves them out. */
export function factsToTell(task: Task): string[] {
  const basis = memberAt(task.tau as Json | undefined, 'reward_basis');
  return Array.isArray(basis) && !basis.includes('COMMUNICATE')
    ? []
    : (task.communicate_info ?? []);
}

/** What the agent told the user in an event. `agents` are its names in another tool's log. */
export function wordsIn(event: EpisodeEvent, agents: readonly string[] = []): Json | undefined {
  const { type, actor, tool, args, text, finish } = event;
  if (actor !== AGENT && actor !== 'assistant' && !agents.includes(actor)) return undefined;
  if (type === 'call' && tool === FINISH_TOOL) return memberAt(args, 'answer') ?? undefined;
  if (type !== 'message') return undefined;
  // A finish without a text of its own is given a label, which the agent never said.
  const isLabel = Boolean(finish) && text?.startsWith(FINISHED_LABEL);
  return finish?.answer ?? (isLabel ? undefined : (text ?? undefined));
}

export function answerOf({ outcome }: Episode): Json | undefined {
  return outcome?.answer ?? undefined;
}

/** One difference for each fact that is neither in the answer nor in a message of the agent. */
export function untoldFacts(
  task: Task,
  { episode, events }: Gradable,
  agents: readonly string[] | undefined,
): Difference[] {
  const facts = factsToTell(task);
  if (facts.length === 0) return [];
  const said = [...events.map((event) => wordsIn(event, agents)), answerOf(episode)].filter(
    (words) => words !== undefined,
  );
  const texts: string[] = [];
  visitScalars(said, (scalar) => texts.push(valueText(scalar)));
  return facts
    .filter((fact) => !texts.some((text) => statesFact(text, fact)))
    .map((fact) => difference('not_told', { expected: fact, actual: answerOf(episode) }));
}
