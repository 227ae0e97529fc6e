import type { Complication, Spec, SpecConflict } from '../format/spec';
import type { Task } from '../format/task';
import type { Domain } from './domain';
import { domainNamed } from './domains';
import { specConflicts } from './plan/conflicts';
import type { MixCell } from './plan/mix';
import { Plan } from './plan/plan';
import { complicationCounts } from './plan/slots';

/** Few enough to count between two keystrokes. */
const DOSSIERS_COUNTED = 300;

export interface SpecCounts {
  rows: Record<string, number>;
  /** False where `rows` is estimated from a sample. All the other counts are always exact. */
  rowsAreExact: boolean;
  tasks: number;
  episodes: number;
  families: Record<string, number>;
  outcomes: Record<string, number>;
  complications: Record<Complication, number>;
}

/** What a spec's form offers of a domain. */
export type DomainSummary = Pick<
  Domain,
  'name' | 'title' | 'mainTable' | 'tables' | 'outcomes' | 'defaults'
> & {
  families: { name: string; summary: string }[];
};

export interface SpecPreview {
  domain?: DomainSummary | undefined;
  /** Why the spec cannot be generated. Where there are any, there are no counts. */
  conflicts: SpecConflict[];
  counts?: SpecCounts;
  /** Without its reference. Its ids are those of the release only where the rows are exact. */
  example?: Task | undefined;
}

function summaryOf(domain: Domain | undefined): DomainSummary | undefined {
  if (!domain) return undefined;
  const { name, title, mainTable, tables, outcomes, defaults } = domain;
  const families = domain.families.map((one) => ({ name: one.name, summary: one.summary }));
  return { name, title, mainTable, tables, outcomes, defaults, families };
}

/** What a spec would give, without generating it. `example` counts through the tasks. */
export async function previewSpec(spec: Spec, example = 0): Promise<SpecPreview> {
  const conflicts = specConflicts(spec);
  const summary = summaryOf(domainNamed(spec.domain));
  if (conflicts.length > 0) return { domain: summary, conflicts };

  const plan = await Plan.of(spec, { sample: DOSSIERS_COUNTED });
  const { domain, census, mix, tasks } = plan;
  const tally = (names: string[], nameOf: (cell: MixCell) => string): Record<string, number> => {
    const counts = Object.fromEntries(names.map((name) => [name, 0]));
    for (const cell of mix) counts[nameOf(cell)] = (counts[nameOf(cell)] ?? 0) + cell.tasks;
    return counts;
  };
  const families = domain.families.map(({ name }) => name);
  return {
    domain: summary,
    conflicts,
    counts: {
      rows: Object.fromEntries(census.rows),
      rowsAreExact: census.isExact,
      tasks,
      episodes: plan.episodes + (spec.longest_episode ? 1 : 0),
      families: tally(families, ({ family }) => family.name),
      outcomes: tally(domain.outcomes, ({ outcome }) => outcome),
      complications: complicationCounts(mix, spec),
    },
    example: tasks > 0 ? plan.task(example % tasks).task : undefined,
  };
}
