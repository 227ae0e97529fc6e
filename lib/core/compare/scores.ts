import { counted, formatCount } from '../words';
import { uncalledTools, type PolicyChange, type ToolChange } from './definitions';
import { countParts, mapPair, type CompareOptions, type Pair, type Parts } from './parts';
import { runInBoth, type ReferenceRuns } from './references';
import { sharingTables } from './shared-tables';
import type { TableChange } from './tables';
import { TaskComparer, type TaskChange } from './tasks';

/** Whether scores on the earlier release can stand beside scores on the later. */
export interface Scores {
  /** `unsure` where data, tools or rules changed under tasks whose references cannot be run. */
  answer: 'yes' | 'partly' | 'unsure' | 'no';
  summary: string;
  /** The tasks in both releases that are not graded differently, and not `affected`. */
  comparable: number;
  /** Tasks that are graded alike, but whose reference meets changed rows, contracts or rules. */
  affected: ReferenceRuns['affected'];
  /** What the answer rests on, and what it cannot know. */
  notes: string[];
}

const RULES_NOTE = 'An agent reads the rules too, and may act on one that no tool enforces.';

interface Differences {
  tables: Parts<TableChange>;
  tasks: Parts<TaskChange>;
  policies: Parts<PolicyChange>;
  tools: Parts<ToolChange>;
}

export async function judgeScores(
  inspection: CompareOptions,
  releases: Pair,
  differences: Differences,
): Promise<Scores> {
  const { tasks } = differences;
  const regraded = new Set(tasks.changed.filter(({ grading }) => grading).map(({ id }) => id));
  const shared = [...new Set(releases.after.tasks.map(({ value }) => value.task_id))].filter((id) =>
    releases.before.task(id),
  );
  const alike = shared.filter((id) => !regraded.has(id));
  const rules = countChangedRules(releases, alike);
  const world = changedWorld(differences, rules);
  const { affected, unknown } =
    world === undefined
      ? { affected: [], unknown: 0 }
      : await runInBoth(inspection, await sharingTables(releases, inspection.sha256), alike);

  const comparable = alike.length - affected.length;
  const total = shared.length + tasks.added.length + tasks.removed.length;
  const notes = [
    countsNote({
      'graded differently': regraded.size,
      new: tasks.added.length,
      gone: tasks.removed.length,
    }),
    ...(world === undefined ? [] : worldNotes(world, alike.length, { affected, unknown })),
    rules > 0 ? RULES_NOTE : undefined,
    wordingNote(differences),
    uncalledNote(uncalledTools(releases)),
  ].filter((note) => note !== undefined);
  return { ...answerFor({ total, comparable, unknown }), comparable, affected, notes };
}

function answerFor(counts: {
  total: number;
  comparable: number;
  unknown: number;
}): Pick<Scores, 'answer' | 'summary'> {
  const { total, comparable, unknown } = counts;
  if (total === 0)
    return { answer: 'yes', summary: 'Neither release has tasks, so there are no scores.' };
  if (comparable === 0)
    return { answer: 'no', summary: 'No. Not one task is run and graded as it was.' };
  if (comparable < total) {
    const share = `${unknown > 0 ? 'at most ' : ''}${formatCount(comparable)} of ${counted(total, 'task')}`;
    return { answer: 'partly', summary: `Only on ${share}. Totals over all tasks do not compare.` };
  }
  return unknown > 0
    ? {
        answer: 'unsure',
        summary: 'Perhaps. Every task is graded as it was, but what it runs on changed.',
      }
    : { answer: 'yes', summary: 'Yes. Every task is graded as it was.' };
}

/** `2 tasks are graded differently, 1 is new.` */
function countsNote(counts: Record<string, number>): string | undefined {
  const clauses = Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([state, count], index) => {
      const subject =
        index === 0 ? counted(count, 'task is', 'tasks are') : counted(count, 'is', 'are');
      return `${subject} ${state}`;
    });
  return clauses.length > 0 ? `${clauses.join(', ')}.` : undefined;
}

/** Only the rules that reach these tasks count, and not one that another policy overrides. */
function countChangedRules(releases: Pair, ids: readonly string[]): number {
  const comparer = new TaskComparer(releases);
  const changes = ids.flatMap((id) => {
    const { before, after } = mapPair(releases, (release) => release.task(id)?.value);
    return before && after ? comparer.changedRules({ before, after }) : [];
  });
  return new Set(changes.map(({ field }) => field)).size;
}

/** What an agent acts on or with, where that differs. A link alone changes nothing for it. */
function changedWorld({ tables, tools }: Differences, rules: number): string | undefined {
  const inData = tables.changed.filter(
    ({ schema, snapshots }) =>
      snapshots.length > 0 || schema.some(({ field }) => !field.startsWith('links.')),
  );
  const inBehaviour = tools.changed.filter(({ behaviour }) => behaviour);
  const parts = [
    [countParts({ ...tables, changed: inData }), 'table'],
    [countParts({ ...tools, changed: inBehaviour }), 'tool'],
    [rules, 'rule'],
  ] as const;
  const changed = parts.filter(([count]) => count > 0).map(([count, noun]) => counted(count, noun));
  return changed.length > 0 ? changed.join(' and ') : undefined;
}

function worldNotes(world: string, tasks: number, { affected, unknown }: ReferenceRuns): string[] {
  const run = tasks - unknown;
  const found = affected.length === 0 ? 'none fares' : counted(affected.length, 'fares', 'fare');
  const notes = [`${world} changed.`];
  if (run > 0) {
    notes.push(`Of ${counted(run, 'reference')} run in both releases, ${found} differently.`);
    if (affected.length < run)
      notes.push('An agent that takes another path may still meet the change.');
  }
  if (unknown > 0) {
    notes.push(
      `For ${counted(unknown, 'task')} no reference can be run, so the effect is not known.`,
    );
  }
  return [notes.join(' ')];
}

function wordingNote({ tasks, policies, tools }: Differences): string | undefined {
  const isReworded =
    tasks.changed.some(
      ({ grading, fields }) =>
        !grading && fields.some(({ field }) => ['instruction', 'policies'].includes(field)),
    ) || [...policies.changed, ...tools.changed].some(({ behaviour }) => !behaviour);
  return isReworded
    ? 'Text that the agent reads was reworded. That changes no grade, but may change what an agent does.'
    : undefined;
}

function uncalledNote(tools: readonly string[]): string | undefined {
  return tools.length > 0
    ? `One release knows its tools only from calls, and has no call of ${tools.join(', ')}. That does not show that a tool was added or removed.`
    : undefined;
}
