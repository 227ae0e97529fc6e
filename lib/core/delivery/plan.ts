import { own } from '../collections';
import { InputError } from '../errors';
import { MANIFEST_PATH, SIGNATURE_PATH, type FileKind } from '../format/manifest';
import type { Inspection } from '../inspect/context';
import { filesToExport, type Audience } from '../release/export';
import type { Release } from '../release/release';
import { agentRelease, type AgentRelease } from './agent-release';
import { hiddenColumns } from './hidden-parts';

export interface PlannedFile {
  path: string;
  bytes: number;
  state: 'same' | 'edited' | 'added';
  note?: string | undefined;
}

export interface ExportPlan {
  files: PlannedFile[];
  /** The release's files that are not written. */
  withheld: { path: string; reason: string }[];
  /** What the user should look at before handing it over. */
  cautions: string[];
  /** Why nothing can be written. */
  refusal?: string;
}

const NOT_FOR_AGENTS: Partial<Record<FileKind, string>> = {
  episodes: 'recorded episodes',
  events: 'recorded events',
  handoffs: 'handoff notes',
  waivers: 'waivers',
  spec: 'the spec, with its seed',
  policy: 'no task lists it, and no manifest declares it',
};

export function exportPlan(
  { release }: Inspection,
  { audience }: { audience: Audience },
): Promise<ExportPlan> {
  return planExport(release, audience);
}

export async function planExport(release: Release, audience: Audience): Promise<ExportPlan> {
  try {
    return await (audience === 'agent' ? agentPlan(release) : fullPlan(release));
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    return { files: [], withheld: [], cautions: [], refusal: error.message };
  }
}

async function fullPlan(release: Release): Promise<ExportPlan> {
  const opened = new Map(release.opened.files.map((file) => [file.path, file]));
  const files = (await filesToExport(release)).map((file): PlannedFile => {
    const original = opened.get(file.path);
    const state = original === file ? 'same' : original ? 'edited' : 'added';
    return { path: file.path, bytes: file.size, state };
  });
  const kept = new Set([MANIFEST_PATH, SIGNATURE_PATH, ...files.map(({ path }) => path)]);
  const withheld = [
    ...[...opened.keys()]
      .filter((path) => !kept.has(path))
      .map((path) => ({ path, reason: 'removed by the draft' })),
    ...release.opened.skipped.filter(({ debris }) => !debris),
  ];
  return { files, withheld, cautions: [] };
}

async function agentPlan(release: Release): Promise<ExportPlan> {
  const agent = await agentRelease(release);
  const used = new Set(agent.files.flatMap(({ from }) => from));
  const withheld = release.files
    .filter(({ path }) => !used.has(path))
    .map(({ path }) => {
      const kind = own(release.mapping.files, path)?.kind ?? 'other';
      const other = path.startsWith('expected/') ? 'an expected state' : 'not on the allow-list';
      return { path, reason: agent.withheld.get(path) ?? NOT_FOR_AGENTS[kind] ?? other };
    });
  const files = agent.files.map(({ path, size, note }): PlannedFile => ({
    path,
    bytes: size,
    state: 'same',
    note,
  }));
  return { files, withheld, cautions: cautionsFor(release, agent) };
}

/** What the allow-list lets through, and only the builder can judge. */
function cautionsFor(release: Release, { columns, withheld }: AgentRelease): string[] {
  const { tables, origin, tasks } = release;
  const cautions: string[] = [];
  const hidesNothing = tables.names.every((table) => tables.spec(table).hidden === undefined);
  if (origin !== 'waybill' && hidesNothing && columns.size > 0)
    cautions.push('No column is marked as hidden, so agents get every column of these tables.');
  if (tasks.some(({ value }) => 'tau' in value))
    cautions.push('A tau2 instruction is the simulated user’s script. Give it to that user only.');

  for (const table of tables.names) {
    for (const column of hiddenColumns(release, table)) {
      const others = [...columns].filter(([, names]) => names.includes(column));
      for (const [other] of others)
        cautions.push(`${column} is hidden in ${table}, but visible in ${other}.`);
    }
  }
  for (const [path, reason] of withheld) {
    const table = own(release.mapping.files, path)?.table ?? '';
    if (tables.spec(table).hidden !== true) cautions.push(`${path} is left out: ${reason}.`);
  }
  return cautions;
}
