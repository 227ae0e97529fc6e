import { taskSubject } from '../checks/tasks/subject';
import { getOrInsert, groupBy, omit, unique } from '../collections';
import { isJsonObject, token, type Json } from '../format/json';
import { expectedDiffs, WORDING, type Task } from '../format/task';
import { keptOf } from '../import/registry';
import { cacheOf } from '../release/context';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import { wordings, wordsOnly } from './wording';

/** What only names or files a task. */
const LABELS = ['task_id', 'split', ...WORDING];
const OWN_ID = /^(task_?)?(id|uid|uuid|guid|index|idx)$/i;
/** They name one call, wherever they stand. */
const INNER_IDS = ['idempotency_key', 'action_id', 'call_id'];
const ANSWER = ['reference', 'expected_state', 'allowed_outcomes', 'communicate_info'];
/** Before a digit it may be part of a number. */
const PUNCTUATION = /[.,;:!?'"‘’“”。、]+(?!\d)/g;

export interface Copy {
  task: Task;
  of: Task;
}

export interface Doubt extends Copy {
  /** What it has in common with the earlier task: all that an agent is given, the request, or the right answer. */
  shares: 'given' | 'request' | 'answer';
  /** Those in which the two differ. */
  fields: string[];
}

export interface Copies {
  /** The tasks without their copies, in the release's order. */
  originals: Item<Task>[];
  /** They repeat an earlier task's id, or all of it but its labels, case, spacing and punctuation. */
  copies: Copy[];
  /** Originals that only the builder's own code, or a reader, could tell from a copy. */
  doubtful: Doubt[];
}

export function copiesIn(release: Release): Promise<Copies> {
  return cacheOf(release).memoize(copiesIn, () => findCopies(release));
}

async function findCopies(release: Release): Promise<Copies> {
  const copies = new Map<Item<Task>, Task>();
  const doubtful = new Map<Task, Doubt>();
  for (const item of release.tasks) {
    const first = release.task(item.value.task_id);
    if (first && first !== item) copies.set(item, first.value);
  }
  const named = release.tasks.filter((item) => !copies.has(item));
  const byInstruction = several(groupBy(named, ({ value }) => lettersOf(value.instruction)));
  const byStart = byInstruction.flatMap((alike) =>
    several(groupBy(alike, ({ value }) => token([startOf(value), value.now ?? null]))),
  );
  for (const alike of byStart) {
    const seen = new Map<string, Described>();
    for (const item of alike) {
      const one = await described(release, item);
      const whole = token([...one.fields].sort());
      const [same, [first]] = [seen.get(whole), seen.values()];
      if (same) copies.set(item, same.task);
      else seen.set(whole, one);
      if (first && !same) doubtful.set(one.task, doubtOf(one, first, 'given'));
    }
  }
  const originals = release.tasks.filter((item) => !copies.has(item));
  for (const doubt of await sameAnswers(release, originals))
    if (!doubtful.has(doubt.task)) doubtful.set(doubt.task, doubt);
  return {
    originals,
    copies: [...copies].map(([{ value: task }, of]) => ({ task, of })),
    doubtful: [...doubtful.values()],
  };
}

/** A ticket number, a greeting, another clock time or an idle change at the start makes no other task of the same work. */
async function sameAnswers(release: Release, items: readonly Item<Task>[]): Promise<Doubt[]> {
  const lastCallOf = ({ value: { reference } }: Item<Task>): string =>
    token(withoutIds((reference?.calls.at(-1) ?? null) as Json));
  const doubts: Doubt[] = [];
  for (const alike of several(groupBy(items, lastCallOf))) {
    const seen = new Map<string, Described>();
    const wordingOf = wordings(alike.map(({ value }) => value));
    for (const item of alike) {
      const one = await described(release, item);
      const { task, fields, changesState } = one;
      const namesValues = task.reference?.calls.some(({ args }) => Object.keys(args).length > 0);
      const shares = changesState || namesValues ? 'answer' : 'request';
      const answer = [termsOf(task), ANSWER.map((name) => fields.get(name) ?? '')];
      const snapshot = ['snapshot', task.seed_snapshot];
      // Quite different requests are refused after the same look, and other snapshots use the same ids.
      const besides =
        shares === 'request'
          ? [[snapshot, lettersOf(task.instruction)]]
          : [['wording', wordsOnly(wordingOf(task))], ...(changesState ? [snapshot] : [])];
      const first = besides
        .map((beside) => getOrInsert(seen, token([beside, answer]), () => one))
        .find((earlier) => earlier !== one);
      if (first) doubts.push(doubtOf(one, first, shares));
    }
  }
  return doubts;
}

function doubtOf(one: Described, first: Described, shares: Doubt['shares']): Doubt {
  const fields = unique([...first.fields.keys(), ...one.fields.keys()]).filter(
    (name) => one.fields.get(name) !== first.fields.get(name),
  );
  return { task: one.task, of: first.task, shares, fields };
}

function several<T>(groups: ReadonlyMap<string, T[]>): T[][] {
  return [...groups.values()].filter(({ length }) => length > 1);
}

function lettersOf(text: string): string {
  return text
    .normalize('NFKC')
    .toLowerCase()
    .replace(PUNCTUATION, '')
    .replace(/[\s\p{Cf}]+/gu, '');
}

function startOf(task: Task): string {
  const { seed_snapshot, seed_changes = [], policies, events } = task;
  return token([seed_snapshot, seed_changes, unique(policies).sort(), events, termsOf(task)]);
}

/** What an imported task asks for in its own format's fields. */
function termsOf(task: Task): string | null {
  const own = keptOf(task);
  return own ? lettersOf(token(omit(own.format.terms(own.kept), WORDING))) : null;
}

interface Described {
  task: Task;
  /** Its instruction, start, time, grading and unknown fields. An expected file counts by what it holds. */
  fields: Map<string, string>;
  changesState: boolean;
}

async function described(release: Release, item: Item<Task>): Promise<Described> {
  const { task } = await taskSubject(release, item);
  const plain = {
    ...task,
    instruction: lettersOf(task.instruction),
    seed_changes: task.seed_changes ?? [],
    policies: unique(task.policies).sort(),
  };
  const fields = Object.entries<unknown>(omit(plain, [...LABELS, keptOf(task)?.name ?? ''])).filter(
    ([name, value]) => value !== undefined && !OWN_ID.test(name),
  );
  return {
    task: item.value,
    fields: new Map(fields.map(([name, value]) => [name, token(withoutIds(value as Json))])),
    changesState: expectedDiffs(task).some(({ state }) => state.changes.length > 0),
  };
}

function withoutIds(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutIds);
  if (!isJsonObject(value)) return value;
  const ids = 'changes' in value ? [...INNER_IDS, 'file'] : INNER_IDS;
  const members = Object.entries(omit(value, ids));
  return Object.fromEntries(members.map(([name, member]) => [name, withoutIds(member)]));
}
