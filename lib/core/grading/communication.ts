import { visitScalars } from '../format/json';
import type { Task } from '../format/task';
import { valueText } from '../format/values';
import { taskFacts } from '../import/registry';
import { answerOf, wordsIn } from '../release/log/contents';
import { lacking } from './evidence';
import { difference, type Difference, type Gradable, type Ungraded } from './grade';
import { statesFact } from './states-fact';

/** An imported task may list facts that its reward leaves out. */
export function factsToTell(task: Task): string[] {
  return taskFacts(task).gradedOn.includes('facts') ? (task.communicate_info ?? []) : [];
}

/** A fact is untold if it is neither in the answer nor in a message of the agent. */
export function judgeFacts(
  task: Task,
  { episode, events }: Gradable,
  agents: readonly string[] | undefined,
): { untold: Difference[]; unclear?: Ungraded } {
  const facts = factsToTell(task);
  if (facts.length === 0) return { untold: [] };
  const said = [...events.map((event) => wordsIn(event, agents)), answerOf(episode)].filter(
    (words) => words !== undefined,
  );
  const texts: string[] = [];
  visitScalars(said, (scalar) => texts.push(valueText(scalar)));
  const unstated = facts.filter((fact) => !texts.some((text) => statesFact(text, fact, facts)));
  const denied = unstated.filter((fact) =>
    texts.some((text) => statesFact(text, fact, facts) === null),
  );
  const untold = unstated
    .filter((fact) => !denied.includes(fact))
    .map((fact) => difference('not_told', { expected: fact, actual: answerOf(episode) }));
  if (denied.length === 0) return { untold };
  const reason = `The agent mentions "${denied.join('", "')}" only in a denial, or as one of several amounts.`;
  return { untold, unclear: lacking(reason) };
}
