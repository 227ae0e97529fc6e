import { CallError } from '../../engine/call-error';
import { hasSnapshot, NO_SNAPSHOT } from '../../engine/runnable';
import { settleAll, Snapshot } from '../../engine/state/snapshot';
import { allowedOutcomes, expectedDiffs, type Task } from '../../format/task';
import { eventsFor, restsOnEndRows, unloggedChange } from '../../grading/end-rows';
import { History } from '../../grading/history';
import type { Release } from '../../release/release';
import type { BatchCheck, CheckContext } from '../context';
import { replayAll } from '../episodes/replay-all';
import { derivedResult, episodeSite, type EpisodeSubject } from '../episodes/subject';
import { notApplicable, sentence, skip, type CheckResult, type Site } from '../results';
import type { TaskSubject } from '../tasks/subject';
import { endStateFact } from './end-state';
import { eventsMaking, leavesOpen } from './expected';
import { CODE, episodeBreach, taskBreach } from './invariants';
import { newOrphans, strandedRows } from './links';

const NO_RULES = notApplicable([CODE], 'The release has no invariants and no links.');
const LEFT_OPEN = 'Its expected state leaves open some values that an invariant reads.';

interface Ending {
  site: Site;
  task: Task | undefined;
  snapshot: Snapshot;
  /** Throws `ROWS_NEEDED` until its rows are fetched. */
  history: () => History;
  /** Its values may be other than those given, so only its links can be tested. */
  isOpen?: () => boolean;
}

function hasRules({ invariants, tables }: Release): boolean {
  return invariants.length + tables.links.length > 0;
}

/** Tests the links at once, and leaves a fact by which `breachesOf` tests the invariants later. */
async function resultsOf(
  context: CheckContext,
  endings: readonly Ending[],
  report: typeof taskBreach,
): Promise<CheckResult[][]> {
  const { release } = context;
  const jobs = endings.map(({ site, task, snapshot, history: replay, isOpen }) => ({
    snapshot,
    group: task,
    attempt: (): { history?: History; results: CheckResult[] } => {
      try {
        const history = replay();
        const orphans = newOrphans(release, history).map((clause) => report(site, clause));
        const state = isOpen?.()
          ? [skip([CODE], LEFT_OPEN, site.subject)]
          : endStateFact(
              release,
              snapshot.name,
              history.changed,
              history.include(task?.seed_changes ?? []),
            );
        return { history, results: [...orphans, ...state] };
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        return { results: [skip([CODE], sentence(error.message), site.subject)] };
      }
    },
  }));
  const all: CheckResult[][] = [];
  for (const [index, { history, results }] of (await settleAll(jobs)).entries()) {
    const site = endings[index]?.site;
    const stranded =
      history && site
        ? (await strandedRows(context, history)).map((clause) => report(site, clause))
        : [];
    all.push([...results, ...stranded]);
  }
  return all;
}

/** It comes after `UNSOLVABLE`, whose passing reference shows the values that an expected state leaves open. */
export const EXPECTED_END_STATES: BatchCheck<TaskSubject> = {
  codes: [CODE],
  async run(context, subjects) {
    const { release } = context;
    if (!hasRules(release)) return subjects.map(() => [NO_RULES]);
    const endings = subjects.map((subject) =>
      hasSnapshot(release, subject.task) ? endingsOf(release, subject) : [],
    );
    const results = await resultsOf(context, endings.flat(), taskBreach);
    return subjects.map(({ id, task, run }, index) => {
      if (!hasSnapshot(release, task)) return [skip([CODE], NO_SNAPSHOT, id)];
      const own = results.splice(0, endings[index]?.length ?? 0);
      const isUnknown = own.length === 0 && !run && (task.reference?.calls.length ?? 0) > 0;
      return isUnknown
        ? [skip([CODE], 'It states no expected state, and its reference was not run.', id)]
        : own.flat();
    });
  },
};

function endingsOf(release: Release, { site, task, run, isSolved }: TaskSubject): Ending[] {
  const snapshot = Snapshot.startOf(release.tables, task);
  const stated = task.reference?.outcome?.outcome;
  const states = expectedDiffs(task).map(({ state }) => state);
  const reached =
    allowedOutcomes(task).find(({ outcome }) => outcome === stated)?.expected_state ??
    task.expected_state;
  const usesRun = run && (isSolved || states.length === 0);
  const written = states
    .filter((state) => !usesRun || state !== reached)
    .map((state): Ending => ({
      site,
      task,
      snapshot,
      history: () => new History(snapshot, eventsMaking(task, state, snapshot)),
      isOpen: () => leavesOpen(release, state, snapshot),
    }));
  if (!usesRun) return written;
  return [
    { site, task, snapshot, history: () => new History(snapshot, run.events, [], run.start) },
    ...written,
  ];
}

/** As in grading, an episode whose calls state no change ends as its `end_rows` say. */
function withEndRows({ episode, events, endRecords }: EpisodeSubject, history: History): History {
  if (!restsOnEndRows(events)) return history;
  const changes = (episode.end_rows ?? []).flatMap(({ row }, index) => {
    const record = endRecords?.[index];
    return (record && unloggedChange(history, record, row)) ?? [];
  });
  if (changes.length === 0) return history;
  return new History(history.snapshot, [...events, ...eventsFor(history, [], changes)]);
}

export const EPISODE_END_STATES: BatchCheck<EpisodeSubject> = {
  codes: [CODE],
  async run(context, subjects) {
    const { release } = context;
    if (!hasRules(release)) return subjects.map(() => []);
    await replayAll(
      release,
      subjects.filter(({ isDerived }) => !isDerived),
    );
    const endings = subjects.map((subject): Ending[] => {
      const { history, task, isDerived } = subject;
      if (isDerived || typeof history !== 'object') return [];
      return [
        {
          site: episodeSite(subject),
          task,
          snapshot: history.snapshot,
          history: () => withEndRows(subject, history),
        },
      ];
    });
    const results = await resultsOf(context, endings.flat(), episodeBreach);
    return subjects.map(({ id, history, isDerived }) => {
      if (isDerived) return [derivedResult(release, [CODE], id)];
      return typeof history === 'string' ? [skip([CODE], history, id)] : (results.shift() ?? []);
    });
  },
};
