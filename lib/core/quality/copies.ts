import { taskSubject } from '../checks/tasks/subject';
import { groupBy, omit, unique } from '../collections';
import { isJsonObject, token, type Json } from '../format/json';
import { WORDING, type Task } from '../format/task';
import { keptOf } from '../import/registry';
import { cacheOf } from '../release/context';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import { sameWork, termsOf } from './same-work';
import { lettersOf } from './wording';

/** What only names or files a task. */
const LABELS = ['task_id', 'split', ...WORDING];
const OWN_ID = /^(task_?)?(id|uid|uuid|guid|index|idx)$/i;
/** They name one call, wherever they stand. */
const INNER_IDS = ['idempotency_key', 'action_id', 'call_id'];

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
  for (const { item, as, shares } of await sameWork(release, originals)) {
    if (doubtful.has(item.value)) continue;
    const [one, first] = [await described(release, item), await described(release, as)];
    doubtful.set(item.value, doubtOf(one, first, shares));
  }
  return {
    originals,
    copies: [...copies].map(([{ value: task }, of]) => ({ task, of })),
    doubtful: [...doubtful.values()],
  };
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

function startOf(task: Task): string {
  const { seed_snapshot, seed_changes = [], policies, events } = task;
  return token([seed_snapshot, seed_changes, unique(policies).sort(), events, termsOf(task)]);
}

interface Described {
  task: Task;
  /** Its instruction, start, time, grading and unknown fields. An expected file counts by what it holds. */
  fields: Map<string, string>;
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
  };
}

function withoutIds(value: Json): Json {
  if (Array.isArray(value)) return value.map(withoutIds);
  if (!isJsonObject(value)) return value;
  const ids = 'changes' in value ? [...INNER_IDS, 'file'] : INNER_IDS;
  const members = Object.entries(omit(value, ids));
  return Object.fromEntries(members.map(([name, member]) => [name, withoutIds(member)]));
}
