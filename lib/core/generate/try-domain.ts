import { z } from 'zod';
import { domainTablesSchema, domainWordsSchema } from '../format/domain-tables';
import type { JsonObject } from '../format/json';
import type { Spec } from '../format/spec';
import type { Task } from '../format/task';
import type { ShapeProblem } from '../format/values';
import type { SqlConnection } from '../sql/connection';
import type {
  Domain,
  Dossier,
  GeneratedRow,
  PolicyDefinition,
  SharedRows,
  Slot,
  TableDefinition,
} from './domain';
import { DEFAULTS } from './defaults';
import { defaultSpec } from './domains';
import { loadDomain } from './load-domain';
import { Plan } from './plan/plan';
import { possibleFamilies } from './plan/slots';
import { Stages } from './play/stage';
import { RowMaker } from './rows/maker';
import { DomainError } from './rows/problems';
import { withReference } from './write/tasks';

// What a domain gives while it is being written, with no release made.

const CUSTOMERS = 12;
const ROWS_KEPT = 24;
/** As a release would have them, with its complications and twins. */
const TASKS_DEALT = 12;
const MOST_KINDS = 60;

const tablesPart = z.object({ tables: domainTablesSchema, words: domainWordsSchema.optional() });

/** The parts of a spec that change how a domain looks. The rest could only refuse it. */
export type TrialSettings = Pick<Spec, 'seed' | 'difficulty'>;

export interface SampleTable extends TableDefinition {
  rows: GeneratedRow[];
}

export interface DomainSample {
  problems: ShapeProblem[];
  /** There whenever the tables are sound, whatever else is wrong. */
  tables?: SampleTable[];
  policies?: PolicyDefinition[];
}

export interface TrialTask {
  task: Task;
  job: string;
  family: string;
  breaks: string[];
}

export interface DomainTrial {
  problems: ShapeProblem[];
  tasks?: TrialTask[];
}

function problemsOf(error: unknown): ShapeProblem[] {
  if (error instanceof DomainError) return error.problems;
  throw error;
}

function sampled(
  tables: readonly TableDefinition[],
  dossiers: readonly Dossier[],
  shared: SharedRows,
): SampleTable[] {
  const own = (name: string): GeneratedRow[] =>
    dossiers.flatMap((dossier) => dossier.rows(name)).slice(0, ROWS_KEPT);
  const customers = tables.filter(({ fixedRows }) => fixedRows === undefined);
  return tables.map((table) => {
    if (customers.includes(table)) return { ...table, rows: own(table.name) };
    // Those that the customers' rows point at come first, so that the links can be followed by eye.
    const linked = new Set(
      customers.flatMap(({ name, links = {} }) =>
        Object.keys(links)
          .filter((column) => links[column] === table.name)
          .flatMap((column) => own(name).map((row) => row[column])),
      ),
    );
    const rank = (row: GeneratedRow): number => Number(!linked.has(row[String(table.key)] ?? ''));
    const rows = (shared[table.name] ?? []).toSorted((left, right) => rank(left) - rank(right));
    return { ...table, rows: rows.slice(0, ROWS_KEPT) };
  });
}

async function tablesAlone(value: JsonObject, seed: string): Promise<SampleTable[] | undefined> {
  const part = tablesPart.safeParse(value).data;
  if (!part) return undefined;
  try {
    const maker = await new RowMaker(part).ready();
    const [today, currency] = [DEFAULTS.dates.from, 'USD'];
    const world = maker.world({ seed, today, currencies: [currency] });
    const dossiers = Array.from({ length: CUSTOMERS }, (_, position) =>
      world.customer({ name: ['history', position], position, today, currency }).dossier(),
    );
    await world.addUp(dossiers);
    return sampled(maker.tables, dossiers, world.shared());
  } catch (error) {
    // They are among the whole domain's problems already.
    problemsOf(error);
    return undefined;
  }
}

/** A few customers' rows and the policies, or what stands in their way. */
export async function sampleDomain(
  value: JsonObject,
  settings: TrialSettings,
): Promise<DomainSample> {
  let { problems } = loadDomain(value);
  try {
    if (problems.length === 0) {
      const spec = { ...settings, domain: value, size: 0, tasks: 0, episodes: 0 };
      const plan = await Plan.of(spec, { sample: CUSTOMERS });
      const tables = sampled(plan.domain.tables, [...plan.dossiers(CUSTOMERS)], plan.shared);
      return { problems, tables, policies: plan.workshop.policies };
    }
  } catch (error) {
    problems = problemsOf(error);
  }
  const tables = await tablesAlone(value, String(settings.seed ?? DEFAULTS.seed));
  return { problems, ...(tables && { tables }) };
}

/** Chance alone would leave a rare job or rule untried. Those that add most come first. */
function oneOfEachKind(domain: Domain, spec: Spec): Slot[] {
  const seen = new Set<string>();
  const ranked = possibleFamilies(domain, spec).flatMap((family) =>
    family.variants.map((variant) => {
      const { job, outcome, breaks } = variant;
      const parts = [
        `family ${family.name}`,
        `job ${job.name} ${outcome}`,
        ...breaks.map(({ name }) => `rule ${name}`),
      ];
      const isNew = parts.some((part) => !seen.has(part));
      for (const part of parts) seen.add(part);
      const complications = family.implies ? [family.implies] : [];
      return { isNew, slot: { family, outcome, complications, variant } };
    }),
  );
  return ranked
    .toSorted((left, right) => Number(right.isNew) - Number(left.isNew))
    .slice(0, MOST_KINDS)
    .map(({ slot }) => slot);
}

/** Makes a few tasks of every kind and solves them, which alone shows that steps and changes agree. */
export async function tryDomain(
  value: JsonObject,
  settings: TrialSettings,
  sql: SqlConnection,
): Promise<DomainTrial> {
  const { domain, problems } = loadDomain(value);
  if (!domain) return { problems };
  if (domain.families.length === 0) return { problems, tasks: [] };
  const spec = { ...defaultSpec(value), ...settings, size: 0, tasks: TASKS_DEALT, episodes: 0 };
  const extra = oneOfEachKind(domain, spec);
  const count = TASKS_DEALT + extra.length;
  const tasks: TrialTask[] = [];
  try {
    const plan = await Plan.of(spec, { sample: count + CUSTOMERS, extra });
    const stages = new Stages(plan, sql).each(
      [...Array(count).keys()],
      count,
      async (release, planned) => {
        for (const one of planned) {
          const { family, variant } = one.slot;
          const breaks = variant.breaks.map(({ name }) => name);
          const task = await withReference(release, one);
          tasks.push({ task, job: variant.job.name, family: family.name, breaks });
        }
        return [];
      },
    );
    await stages.next();
    return { problems, tasks };
  } catch (error) {
    return { problems: problemsOf(error) };
  }
}
