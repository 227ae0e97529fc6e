import type { SpecFile } from '../acceptance/read-spec';
import { CheckContext, type CheckOptions } from '../checks/context';
import { coverageOf, taskCoverageOf } from '../checks/coverage';
import { checkEnvironment } from '../checks/environment/environment';
import { checkEpisodes } from '../checks/episodes/episodes';
import { checkReleaseFiles } from '../checks/files';
import type { CheckReport, ReadCounts } from '../checks/finding';
import { checkHandoffs } from '../checks/handoffs';
import { checkHidden } from '../checks/hidden';
import { checkInvariants } from '../checks/invariants';
import type { CheckResult } from '../checks/results';
import { checkPolicies } from '../checks/policies';
import { checkTables } from '../checks/tables';
import { checkTasks } from '../checks/tasks/tasks';
import { checkTools } from '../checks/tools';
import { applyWaivers } from '../checks/waivers';
import { CHECK_CODES, FINDING_CODES, type FindingCode } from '../format/catalogue';
import type { Release } from '../release/release';
import { isUnreadable } from '../tables/load-table';
import { judgeRelease } from './readiness';
import { factsOf, findingsOf, uncheckedOf } from './report';
import { checkSpecs } from './spec';

export type { CheckOptions } from '../checks/context';

export interface Family {
  label: string;
  /** Those that it looks for, and that are left unchecked if it breaks down as a whole. */
  codes: readonly FindingCode[];
  /** Its rough share of a large release's time. Those of `check` add up to 1. */
  share: number;
  check: (context: CheckContext) => Promise<readonly CheckResult[]> | readonly CheckResult[];
}

function like(pattern: RegExp): FindingCode[] {
  return CHECK_CODES.filter((code) => pattern.test(code));
}

/**
 * The episodes come before all that needs their log, so that they can be checked as it loads. What
 * they leave in memory grows with the release, so the spec, which holds all tasks at once, is earlier.
 */
function familiesFor(spec: SpecFile | undefined): Family[] {
  const ofSpec = (part: 'log' | 'rest'): Family => ({
    label: 'the spec',
    codes: like(/^spec\./),
    share: 0.005,
    check: (context) => checkSpecs(context, spec, part),
  });
  return [
    { label: 'tables', codes: like(/^table\.(?!invariant|leak)/), share: 0.08, check: checkTables },
    {
      label: 'what is hidden',
      codes: like(/^(table|policy)\.leak/),
      share: 0.01,
      check: checkHidden,
    },
    { label: 'tools', codes: like(/^tool\./), share: 0.01, check: checkTools },
    { label: 'policies', codes: like(/^policy\.(?!leak)/), share: 0.01, check: checkPolicies },
    ofSpec('rest'),
    { label: 'tasks', codes: like(/^task\./), share: 0.22, check: checkTasks },
    { label: 'episodes', codes: like(/^episode\./), share: 0.62, check: checkEpisodes },
    { label: 'handoff notes', codes: like(/^handoff\./), share: 0.01, check: checkHandoffs },
    {
      label: 'files',
      codes: like(/^(file|line|signature)\./),
      share: 0.02,
      check: checkReleaseFiles,
    },
    { label: 'invariants', codes: like(/^table\.invariant/), share: 0.01, check: checkInvariants },
    ofSpec('log'),
  ];
}

/** It goes first, and takes about as long as all the others. */
const ENVIRONMENT: Family = {
  label: 'the environment',
  codes: like(/^env\./),
  share: 1,
  check: checkEnvironment,
};

/**
 * Runs every check, reusing results that an edit has not affected. The release is checked against
 * its own spec, and against `spec` if one is given. The families in `more` run last.
 * It rejects only when it is cancelled.
 */
export async function runChecks(
  release: Release,
  options: CheckOptions,
  spec?: SpecFile,
  more: readonly Family[] = [],
): Promise<CheckReport> {
  const context = new CheckContext(release, options);
  const ofTasks = taskCoverageOf(release);
  const byFamily: (readonly CheckResult[])[] = [];
  const families = [
    ...(context.runner.isExternal ? [ENVIRONMENT] : []),
    ...familiesFor(spec),
    ...more,
  ];
  const whole = families.reduce((sum, { share }) => sum + share, 0);
  let start = 0;
  for (const { label, codes, share, check } of families) {
    options.signal?.throwIfAborted();
    context.span = { start: start / whole, size: share / whole };
    context.report(`Checking ${label}`);
    byFamily.push(await context.guard(codes, undefined, () => check(context)));
    start += share;
  }
  options.signal?.throwIfAborted();

  const results = byFamily.flat();
  const facts = factsOf(results);
  const findings = applyWaivers(release, findingsOf(results, facts));
  const found = { read: await readCounts(release), findings, unchecked: uncheckedOf(results) };
  const codes = FINDING_CODES.filter((code) =>
    families.some((family) => family.codes.includes(code)),
  );
  const coverage = coverageOf(release, ofTasks, results, facts);
  return { ...judgeRelease(found), ...found, codes, coverage };
}

async function readCounts(release: Release): Promise<ReadCounts> {
  // What fails to load has already been reported as a breakdown.
  const log = await release.episodes().catch(() => undefined);
  const tables = await Promise.all(
    release.tables.names.map((name) =>
      release.tables.get(name, release.tables.snapshotsOf(name)[0]).catch(() => undefined),
    ),
  );
  return {
    tables: tables.filter((table) => table && !(table.rows === 0 && isUnreadable(table))).length,
    tasks: release.tasks.length,
    episodes: log?.inOrder.length ?? 0,
  };
}
