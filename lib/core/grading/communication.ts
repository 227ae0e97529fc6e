import { memberAt, visitScalars, type Json } from '../format/json';
import type { Task } from '../format/task';
import { valueText } from '../format/values';
import { answerOf, wordsIn } from '../release/log/contents';
import { difference, type Difference, type Gradable } from './grade';
import { statesFact } from './states-fact';

/** tau2-bench lists facts also on tasks whose reward leaves them out. */
export function factsToTell(task: Task): string[] {
  const basis = memberAt(task.tau as Json | undefined, 'reward_basis');
  return Array.isArray(basis) && !basis.includes('COMMUNICATE')
    ? []
    : (task.communicate_info ?? []);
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
