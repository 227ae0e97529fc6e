import type { CheckReport } from '../checks/finding';
import { notApplicable } from '../checks/results';
import { verdicts } from '../episodes/triage';
import { scoreBaselines } from '../quality/baselines';
import { measureTasks } from '../quality/measures';
import type { Scorecard } from '../quality/scorecard';
import type { Inspection } from '../release/context';
import type { Progress, Release } from '../release/release';
import { runChecks, type CheckOptions, type Family } from '../report/run-checks';
import { DATA_FAMILIES } from './data/families';
import { GRADING_CODES, GradingAudit } from './grading';
import { scoreRuns } from './runs';
import { itemsToAudit } from './subjects';

export interface AuditReport extends CheckReport {
  scorecard: Scorecard;
}

/** Those that fill in the scorecard as they go. A `share` of 1 takes as long as all the checks. */
function scoringFamilies(scorecard: Scorecard): Family[] {
  return [
    {
      label: 'the grading',
      codes: GRADING_CODES,
      share: 3,
      async check(context) {
        const audit = new GradingAudit(context);
        const results = await audit.run();
        scorecard.grading = audit.score;
        return results;
      },
    },
    {
      label: 'the baseline agents',
      codes: ['task.do-nothing'],
      share: 0.5,
      async check(context) {
        scorecard.baselines = await scoreBaselines(
          context,
          context.release.tasks,
          itemsToAudit(context),
        );
        return [];
      },
    },
  ];
}

/** Runs every check, and then those that take trying. It rejects only when it is cancelled. */
export async function runAudit(release: Release, options: CheckOptions): Promise<AuditReport> {
  const scorecard: Scorecard = {
    ...measureTasks(
      release,
      release.tasks.map(({ value }) => value),
    ),
    grading: { tasks: 0, wrong: 0, caught: 0, by_kind: [] },
    baselines: [],
    runs: null,
  };
  const families = [...DATA_FAMILIES, ...scoringFamilies(scorecard)].map((family): Family =>
    release.tasks.length > 0
      ? family
      : { ...family, check: () => [notApplicable(family.codes, 'The release has no tasks.')] },
  );
  const report = await runChecks(release, options, undefined, families);
  if (report.read.episodes > 0)
    scorecard.runs = scoreRuns(await verdicts({ release, sql: options.sql }));
  return { ...report, scorecard };
}

/** The audit that a datasheet may ask for. */
export function auditOf(
  { release, sql, signal }: Inspection,
  progress?: Progress,
): () => Promise<AuditReport> {
  return () => runAudit(release, { sql, signal, progress });
}
