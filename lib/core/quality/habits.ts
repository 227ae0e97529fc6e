import { callLines, type CallLine } from '../checks/environment/prober';
import { getOrInsert, groupBy, own } from '../collections';
import { toolsByName } from '../engine/task-context';
import { choicesOf, toolArguments, type ToolArgument } from '../format/input-schema';
import { stringifyJson, type Json } from '../format/json';
import { allowedOutcomes, type Finish, type Task } from '../format/task';
import { isWrite } from '../grading/by-calls';
import type { Item } from '../release/items';
import type { Release } from '../release/release';

const CALLS_PER_TOOL = 200;

/** What a release's references do, taken together. */
export class Habits {
  /** Some of the calls of each tool that a reference uses. */
  readonly calls = new Map<string, CallLine[]>();
  /** Each outcome and reason code that some task allows or states, once. */
  readonly outcomes: Finish[];
  /** The commonest writes, with the same choices and the same outcome, as one task has them. */
  readonly usual: { writes: CallLine[]; outcome: Finish | undefined } | undefined;
  private readonly arguments = new Map<string, Map<string, ToolArgument>>();

  constructor(
    readonly release: Release,
    items: readonly Item<Task>[] = release.tasks,
  ) {
    const tasks = items.map(({ value }) => value);
    for (const line of tasks.flatMap(callLines)) {
      const known = getOrInsert(this.calls, line.tool, () => []);
      if (known.length < CALLS_PER_TOOL) known.push(line);
    }
    const outcomes = tasks.flatMap(outcomesOf);
    this.outcomes = [...new Map(outcomes.map((one) => [stringifyJson(one), one])).values()];

    const all = tasks.map((task) => ({
      writes: this.writesOf(task),
      outcome: outcomesOf(task)[0],
    }));
    // Where every task is a question, it is usual to write nothing.
    const writing = all.filter(({ writes }) => writes.length > 0);
    const solutions = writing.length > 0 ? writing : all;
    const alike = groupBy(solutions, ({ writes, outcome }) =>
      stringifyJson([writes.map((line) => [line.tool, this.choicesIn(line)]), outcome ?? null]),
    );
    this.usual = [...alike.values()].sort((left, right) => right.length - left.length)[0]?.[0];
  }

  argument(tool: string, name: string): ToolArgument | undefined {
    return getOrInsert(this.arguments, tool, () => {
      const schema = toolsByName(this.release).get(tool)?.input_schema ?? {};
      return new Map(toolArguments(schema).map((one) => [one.name, one]));
    }).get(name);
  }

  /** The values that a tool's schema lets an argument have, if it lists them. */
  choices(tool: string, name: string): Json[] | undefined {
    const argument = this.argument(tool, name);
    return argument && choicesOf(argument);
  }

  /** The last call of each writing tool, which leaves out stale attempts and retries. */
  private writesOf(task: Task): CallLine[] {
    const writes = callLines(task).filter(({ tool }) => isWrite(this.release, tool));
    return [...new Map(writes.map((line) => [line.tool, line])).values()];
  }

  private choicesIn({ tool, args }: CallLine): Json[] {
    const names = Object.keys(args).filter((name) => this.choices(tool, name));
    return names.sort().map((name) => own(args, name) ?? null);
  }
}

/** The reference's first, and without its answer. */
function outcomesOf(task: Task): Finish[] {
  const allowed = allowedOutcomes(task).flatMap(
    ({ outcome, reason_codes: codes = [] }): Finish[] =>
      codes.length > 0 ? codes.map((reason_code) => ({ outcome, reason_code })) : [{ outcome }],
  );
  const { outcome, reason_code } = task.reference?.outcome ?? {};
  if (outcome === undefined) return allowed;
  return [{ outcome, ...(reason_code && { reason_code }) }, ...allowed];
}
