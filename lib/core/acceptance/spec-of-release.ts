import { own, unique } from '../collections';
import { readText } from '../files/text';
import { removeJsonAt } from '../format/edit-json';
import { jsonFileText } from '../format/json';
import {
  COMPLICATIONS,
  type Spec,
  type SpecColumnType,
  type TableRequirement,
} from '../format/spec';
import { splitsOf, type Task } from '../format/task';
import { copiesIn } from '../quality/copies';
import { measureTasks } from '../quality/measures';
import type { Inspection } from '../release/context';
import type { Release } from '../release/release';
import type { Column } from '../tables/column';
import { hasDateName } from '../tables/column-type';
import type { Table } from '../tables/table-store';
import { acceptance } from './acceptance';
import { storedType, textMisfits } from './column-types';
import { currenciesOf } from './currencies';
import { tableFormatOf, tablePaths } from './layout';
import { ownSpecFiles, specProblems } from './read-spec';
import { complicationTests, dayOf, outcomeOf } from './tasks';

/** Past this many, tags label single tasks and are no mix to ask for. */
const MOST_SHARES = 30;

export async function ownSpec({ release }: Inspection): Promise<string | null> {
  const [file] = ownSpecFiles(release);
  return file ? readText(file) : null;
}

/** The text of a spec that asks for another release like this one. This one meets all of it. */
export async function specOfRelease(inspection: Inspection): Promise<string> {
  const { release } = inspection;
  const tables: [string, TableRequirement][] = [];
  for (const name of release.tables.names) {
    tables.push([name, await describeTable(inspection, await release.tables.get(name))]);
  }
  const currencies = [...(await currenciesOf(inspection)).found.keys()].sort();
  const episodes = (await release.episodes()).summaries.size;
  const tasks = (await copiesIn(release)).originals.map(({ value }) => value);
  const spec: Spec = {
    ...describeTasks(release, tasks),
    ...describeQuality(release, tasks),
    ...(currencies.length > 0 && specProblems({ currencies }).length === 0 && { currencies }),
    ...(episodes > 0 && { episodes }),
    ...describeLayout(release),
    ...(tables.length > 0 && { tables: Object.fromEntries(tables) }),
  };
  // Drop what this release itself does not meet, such as a link with orphans.
  const doubtful = (await acceptance(inspection, { spec })).filter(
    ({ status }) => status !== 'met',
  );
  return doubtful.reduce((text, { path }) => removeJsonAt(text, path), jsonFileText(spec));
}

async function describeTable(inspection: Inspection, table: Table): Promise<TableRequirement> {
  const columns: [string, SpecColumnType][] = [];
  for (const column of table.columns) {
    const type = await typeOf(inspection, table, column);
    if (type) columns.push([column.name, type]);
  }
  const { links = {} } = table.spec;
  return {
    min_rows: table.rows,
    columns: Object.fromEntries(columns),
    ...(Object.keys(links).length > 0 && { links }),
  };
}

async function typeOf(
  inspection: Inspection,
  table: Table,
  column: Column,
): Promise<SpecColumnType | undefined> {
  for (const type of hasDateName(column.name) ? (['date', 'timestamp'] as const) : []) {
    if ((await textMisfits(inspection, table, column, type))?.count === 0) return type;
  }
  return storedType(column);
}

function describeTasks(release: Release, tasks: readonly Task[]): Spec {
  if (tasks.length === 0) return {};
  const tests = complicationTests(release);
  const days = tasks.flatMap((task) => dayOf(task) ?? []).sort();
  const dates = { from: days[0] ?? '', to: days.at(-1) ?? '' };
  return {
    tasks: tasks.length,
    families: sharesOf(tasks, ({ tags }) => tags),
    outcomes: sharesOf(tasks, (task) => [outcomeOf(task) ?? []].flat()),
    complications: sharesOf(tasks, (task) =>
      COMPLICATIONS.filter((name) => own(tests, name)?.(task)),
    ),
    ...(specProblems({ dates }).length === 0 && { dates }),
  };
}

function describeQuality(release: Release, tasks: readonly Task[]): Spec {
  const { tools, policies } = release;
  const {
    instructions,
    call_sequences: sequences,
    reference_lengths,
  } = measureTasks(release, tasks);
  const written = policies.filter(({ body }) => body.trim() !== '');
  return {
    splits: sharesOf(tasks, splitsOf),
    ...(tools.length > 0 && { tools: unique(tools.map(({ value }) => value.name)) }),
    ...(written.length > 0 && { policies: unique(written.map(({ id }) => id)) }),
    distinct_instructions: instructions.distinct || undefined,
    distinct_call_sequences: sequences.distinct || undefined,
    min_reference_calls: reference_lengths.median ?? undefined,
  };
}

function sharesOf(
  tasks: readonly Task[],
  namesOf: (task: Task) => string[],
): Record<string, number> | undefined {
  const counts = new Map<string, number>();
  for (const name of tasks.flatMap((task) => unique(namesOf(task)))) {
    counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  if (counts.size === 0 || counts.size > MOST_SHARES) return undefined;
  // Enough digits for rounding to stay far below one task.
  const digits = String(tasks.length).length + 1;
  return Object.fromEntries(
    [...counts].map(([name, count]) => [name, Number((count / tasks.length).toFixed(digits))]),
  );
}

function describeLayout(release: Release): Spec {
  const paths = tablePaths(release);
  const [tables, ...others] = unique(paths.map(tableFormatOf));
  if (!tables || others.length > 0 || release.origin === 'imported') return {};
  return { layout: { tables, folders: paths.every((path) => path.includes('/')) } };
}
