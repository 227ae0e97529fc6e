import { visitScalars, type Json } from '../format/json';
import type { Task } from '../format/task';
import { valueText } from '../format/values';
import { taskFacts } from '../import/registry';
import { answerOf, wordsIn } from '../release/log/contents';
import { lacking } from './evidence';
import { difference, type Difference, type Gradable, type Ungraded } from './grade';
import { countsIn, statesFact } from './states-fact';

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
  const texts = textsIn(said);
  const unstated = facts.filter((fact) => !texts.some((text) => statesFact(text, fact, facts)));
  const denied = unstated.filter((fact) =>
    texts.some((text) => statesFact(text, fact, facts) === null),
  );
  const untold = unstated
    .filter((fact) => !denied.includes(fact))
    .map((fact) => difference('not_told', { expected: fact, actual: answerOf(episode) }));
  const reason =
    denied.length > 0
      ? `The agent mentions "${denied.join('", "')}" only in a denial, or as one of several amounts.`
      : whyContested(task, facts, answerOf(episode));
  return reason === undefined ? { untold } : { untold, unclear: lacking(reason) };
}

/** One digit turns up in any sentence, so it proves nothing beside an answer with another count. */
function whyContested(task: Task, facts: string[], answer: Json | undefined): string | undefined {
  const digit = facts.find((fact) => /^\s*\d\s*$/.test(fact));
  if (digit === undefined) return undefined;
  const right = [task.instruction, ...facts, task.reference?.outcome?.answer ?? []];
  const given = textsIn(right).flatMap(countsIn);
  const rival = textsIn(answer ?? [])
    .flatMap(countsIn)
    .find((count) => !given.includes(count));
  if (rival === undefined) return undefined;
  return `The answer also gives ${rival}, so the agent may have said "${digit}" of something else.`;
}

function textsIn(value: Json): string[] {
  const texts: string[] = [];
  visitScalars(value, (scalar) => texts.push(valueText(scalar)));
  return texts;
}
