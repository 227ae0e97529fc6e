import { describeProblem, type Problem } from '../errors';
import type { Release } from '../release/release';
import {
  compareInvariants,
  comparePolicies,
  compareTools,
  type InvariantChange,
  type PolicyChange,
  type ToolChange,
} from './definitions';
import { compareFiles } from './files';
import {
  countParts,
  mapPair,
  matchById,
  namesOf,
  type CompareOptions,
  type Pair,
  type Parts,
} from './parts';
import { judgeScores, type Scores } from './scores';
import { compareTables, type TableChange } from './tables';
import { compareTasks, type TaskChange } from './tasks';

export interface Side {
  name: string;
  /** The name of its folder or zip. */
  source: string;
  /** Null without a manifest, and for a release with a draft. */
  id: string | null;
}

export interface Comparison extends Pair<Side> {
  differs: boolean;
  scores: Scores;
  tables: Parts<TableChange>;
  tasks: Parts<TaskChange>;
  policies: Parts<PolicyChange>;
  tools: Parts<ToolChange>;
  invariants: Parts<InvariantChange>;
  /** Only ever added or removed. Their rows are under `tables`. */
  snapshots: Parts;
  /** All the rest, by bytes. An id is a kind of file, such as `events`, or a path. */
  files: Parts;
  /** Lines that could not be read, and so are missing from their side. */
  warnings: string[];
}

/** Both releases must be open on one connection. Rows are counted here, and read by `rowDifferences`. */
export async function compareReleases(
  inspection: CompareOptions,
  releases: Pair,
): Promise<Comparison> {
  const { sql, sha256, progress = () => undefined } = inspection;
  const warnings = new Set<string>();
  const warn = (release: Release, problems: readonly Problem[]): void => {
    for (const problem of problems.filter(({ code }) => code !== 'file.note'))
      warnings.add(`${release.opened.name}: ${describeProblem(problem)}`);
  };
  for (const release of [releases.before, releases.after]) warn(release, release.problems);

  const tables = await compareTables(releases, { sql, progress, warn, sha256 });
  progress('Comparing tasks');
  const tasks = await compareTasks(releases);
  progress('Comparing the other files');
  const snapshots = matchById(
    mapPair(releases, (release) => release.tables.snapshots),
    (name) => name,
  );
  const parts = {
    tables,
    tasks,
    policies: comparePolicies(releases),
    tools: compareTools(releases),
    invariants: compareInvariants(releases),
    snapshots: {
      added: namesOf(snapshots.added),
      removed: namesOf(snapshots.removed),
      changed: [],
    },
    files: await compareFiles(releases, sha256),
  };
  return {
    ...mapPair(releases, sideOf),
    differs: Object.values(parts).some((part) => countParts(part) > 0),
    scores: await judgeScores(inspection, releases, parts),
    ...parts,
    warnings: [...warnings],
  };
}

function sideOf({ name, opened, manifest, draft }: Release): Side {
  return {
    name,
    source: opened.name,
    id: draft.length === 0 ? (manifest?.releaseId ?? null) : null,
  };
}
