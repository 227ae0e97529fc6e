import { visitScalars, type Json } from '../format/json';
import type { Task } from '../format/task';
import { valueText } from '../format/values';
import { taskFacts } from '../import/registry';
import { answerOf, wordsIn } from '../release/log/contents';
import { lacking } from './evidence';
import { difference, type Difference, type Gradable, type Ungraded } from './grade';
import { countsIn, statesFact } from './states-fact';

const DIGIT = /^\s*\d\s*$/;
const LIST_NUMBERS = /^\s*\d+[.)] (?=\S)/gm;
const BOUND = /\b(?:(?:more|less|fewer) than|at (?:least|most)) \d\b/i;
const ALONE = /^\W*(?:(?:just|only|exactly) )?n?one\W*$/i;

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
  const answer = textsIn(answerOf(episode) ?? []).join('\n');
  const untold: Difference[] = [];
  const doubts: string[] = [];
  for (const fact of facts) {
    const mentions = texts.map((text) => statesFact(text, fact, facts));
    const isStated = mentions.includes(true) || (mentions.includes(null) && null);
    const verdict = DIGIT.test(fact) ? judgeDigit(task, fact.trim(), answer, isStated) : isStated;
    if (verdict === false)
      untold.push(difference('not_told', { expected: fact, actual: answerOf(episode) }));
    else if (verdict === null)
      doubts.push(`The agent mentions "${fact}" only in a denial, or as one of several amounts.`);
    else if (verdict !== true) doubts.push(verdict);
  }
  return doubts.length === 0 ? { untold } : { untold, unclear: lacking(doubts.join(' ')) };
}

/**
 * One digit turns up in any sentence, and 0 and 1 have words that mean other things too. So the
 * answer must give no other count. A text says why it cannot be told.
 */
function judgeDigit(
  task: Task,
  digit: string,
  answer: string,
  isStated: boolean | null,
): boolean | null | string {
  const right = [task.instruction, ...factsToTell(task), task.reference?.outcome?.answer ?? []];
  const given = textsIn(right).flatMap(countsIn);
  const unlisted = countsIn(answer.replace(LIST_NUMBERS, ''));
  const counts = unlisted.includes(digit) ? unlisted : countsIn(answer);
  if (isStated === null || (!isStated && !counts.includes(digit))) return isStated;
  const rival = counts.find((count) => !given.includes(count));
  if (rival !== undefined)
    return `The answer may also give ${rival}, so the agent may have said "${digit}" of something else.`;
  if (BOUND.test(answer)) return `The answer gives a bound, which may not be "${digit}" itself.`;
  return (
    isStated || ALONE.test(answer) || `The answer has a word that may or may not mean "${digit}".`
  );
}

function textsIn(value: Json): string[] {
  const texts: string[] = [];
  visitScalars(value, (scalar) => texts.push(valueText(scalar)));
  return texts;
}
