import { isOutcome } from '../format/episode';
import type { Task } from '../format/task';
import type { Release } from '../release/release';
import { namesSomething } from './conduct';
import { FINISH_TOOL } from '../engine/contract/contract';
import { toolsByName } from '../engine/setting';
import { slipsOfTask, slipsOfTools } from '../engine/slipped';

/** Says, as a clause without a full stop, what is wrong with a task. */
type Test = (release: Release, task: Task) => string | undefined;

const TESTS: readonly Test[] = [slipsOfTask, slipsOfItsTools, idleForbiddenRule];

/** Why no episode can be graded against this task, as a sentence. Nothing where they can. */
export function whyUntrusted(release: Release, task: Task): string | undefined {
  for (const test of TESTS) {
    const fault = test(release, task);
    if (fault !== undefined) return `The task cannot be trusted: ${fault}.`;
  }
  return undefined;
}

function slipsOfItsTools(release: Release, { reference }: Task): string | undefined {
  return slipsOfTools(release, reference?.calls ?? []);
}

/** A rule that no call can match lets through the very call that its author meant. */
function idleForbiddenRule(release: Release, { forbidden = [] }: Task): string | undefined {
  const knowsAllTools =
    release.tools.length > 0 && !release.tools.some(({ value }) => value.observed);
  for (const [index, rule] of forbidden.entries()) {
    const { tool, outcome } = rule;
    const where = `forbidden[${index}]`;
    if (!namesSomething(rule)) return `${where} names no tool, outcome or arguments`;
    if (outcome !== undefined && !isOutcome(outcome) && !release.mapping.events) {
      return `${where} names the outcome "${outcome}", which no call can have`;
    }
    if (
      tool !== undefined &&
      tool !== FINISH_TOOL &&
      knowsAllTools &&
      !toolsByName(release).has(tool)
    ) {
      return `${where} names the tool "${tool}", which the release lacks`;
    }
  }
  return undefined;
}
