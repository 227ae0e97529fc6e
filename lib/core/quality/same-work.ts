import { taskSubject } from '../checks/tasks/subject';
import { getOrInsert, omit, unique } from '../collections';
import { token } from '../format/json';
import { allowedOutcomes, expectedDiffs, WORDING, type Call, type Task } from '../format/task';
import { seedOf } from '../generate/rows/seeds';
import { isWrite } from '../grading/by-calls';
import { keptOf } from '../import/registry';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import { lettersOf, wordings, wordsOnly } from './wording';

/** Of two instructions' words together, the share that is in both. */
const ALIKE_WORDS = 0.75;
/** A task is held against this many earlier ones with its answer. */
const MOST_COMPARED = 50;

/** What grading asks of a task. Its reference's reads and free text are the seller's to vary at no cost. */
interface Work {
  answer: string;
  /** A change or a fact names the work. A refusal or a look does not, since many requests end so. */
  isTelling: boolean;
  /** It states no change, fact or value, so only its instruction describes it. */
  isBlank: boolean;
}

export interface SameWork {
  item: Item<Task>;
  as: Item<Task>;
  shares: 'request' | 'answer';
}

/** What an imported task asks for in its own format's fields. */
export function termsOf(task: Task): string | null {
  const own = keptOf(task);
  return own ? lettersOf(token(omit(own.format.terms(own.kept), WORDING))) : null;
}

function setOf(calls: readonly Call[]): string[] {
  return unique(
    calls.map(({ tool, args }) => token([tool, omit(args, ['idempotency_key'])])),
  ).sort();
}

async function workOf(release: Release, item: Item<Task>): Promise<Work> {
  const { task } = await taskSubject(release, item);
  const { reference, communicate_info: facts = [] } = task;
  const calls = reference?.calls ?? [];
  const changes = expectedDiffs(task).flatMap(({ state }) => state.changes);
  if (changes.length > 0) {
    const answer = token([termsOf(task), unique(changes.map(token)).sort()]);
    return { answer, isTelling: true, isBlank: false };
  }
  const writes = calls.filter(({ tool }) => isWrite(release, tool));
  const hasValues = calls.some(({ args }) => Object.keys(args).length > 0);
  const ending = [allowedOutcomes(task), reference?.outcome?.outcome ?? null, facts];
  return {
    answer: token([termsOf(task), ending, setOf(writes.length > 0 ? writes : calls)]),
    isTelling: hasValues && facts.length > 0,
    isBlank: !hasValues,
  };
}

function overlapOf(left: ReadonlySet<string>, right: ReadonlySet<string>): number {
  const both = [...left].filter((word) => right.has(word)).length;
  return both / (left.size + right.size - both);
}

/** The tasks that a ticket number, a greeting, a longer reference or an idle change at the start may have made of an earlier one. */
export async function sameWork(
  release: Release,
  items: readonly Item<Task>[],
): Promise<SameWork[]> {
  // By a hash at first, since all the answers together are as large as the tasks.
  const byHash = new Map<number, Item<Task>[]>();
  for (const item of items)
    getOrInsert(byHash, seedOf((await workOf(release, item)).answer), () => []).push(item);

  const found: SameWork[] = [];
  for (const alike of [...byHash.values()].filter(({ length }) => length > 1)) {
    const wordingOf = wordings(alike.map(({ value }) => value));
    const firsts = new Map<string, Item<Task>>();
    const earlier = new Map<string, { item: Item<Task>; words: Set<string> }[]>();
    for (const item of alike) {
      const { value: task } = item;
      const { answer, isTelling, isBlank } = await workOf(release, item);
      const firstWith = (...parts: string[]): Item<Task>[] =>
        [getOrInsert(firsts, token([answer, parts]), () => item)].filter((one) => one !== item);
      if (isBlank) {
        const [as] = firstWith(task.seed_snapshot, lettersOf(task.instruction));
        if (as) found.push({ item, as, shares: 'request' });
        continue;
      }
      // Other snapshots use the same ids for other records.
      const others = getOrInsert(earlier, token([answer, task.seed_snapshot]), () => []);
      const words = new Set(task.instruction.toLowerCase().match(/[\p{L}\p{N}]+/gu));
      const as =
        firstWith(wordsOnly(wordingOf(task)))[0] ??
        others.find((other) => isTelling || overlapOf(words, other.words) >= ALIKE_WORDS)?.item;
      if (as) found.push({ item, as, shares: 'answer' });
      else if (others.length < MOST_COMPARED) others.push({ item, words });
    }
  }
  return found;
}
