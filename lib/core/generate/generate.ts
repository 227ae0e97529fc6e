import type { FileSink } from '../files/zip';
import { jsonFileText, stringifyJson, type JsonObject } from '../format/json';
import { parseJson } from '../format/parse-json';
import { SPEC_PATH, type Spec } from '../format/spec';
import type { Progress } from '../release/release';
import { yieldTurn, type SqlConnection } from '../sql/connection';
import type { Hire } from '../threads';
import { Plan } from './plan/plan';
import { Stages } from './play/stage';
import { writeEpisodes } from './write/episodes';
import { ReleaseWriter } from './write/release-writer';
import { TableFiles } from './write/tables';
import { TaskFiles } from './write/tasks';

/** Playing an episode takes about as long as writing this many rows. */
const ROWS_PER_EPISODE = 100;
const ROWS_PER_REPORT = 2_000;

export interface GenerateOptions {
  /** For the engine to play the tasks on. Nothing is left behind on it. */
  sql: SqlConnection;
  progress?: Progress | undefined;
  hire?: Hire;
}

export interface Generated {
  releaseId: string;
  name: string;
  rows: Record<string, number>;
  tasks: number;
  episodes: number;
}

/** Writes the release that a spec asks for. An impossible spec is refused before anything is. */
export async function generateRelease(
  spec: Spec,
  sink: FileSink,
  { sql, progress, hire }: GenerateOptions,
): Promise<Generated> {
  progress?.('Planning', 0);
  const plan = await Plan.of(spec, { pause: () => yieldTurn(sql) });
  const { census, tasks } = plan;
  const episodes = plan.episodes + (spec.longest_episode ? 1 : 0);

  const total = census.allRows + (tasks + episodes) * ROWS_PER_EPISODE;
  let [done, reported] = [0, -Infinity];
  const advance = (work: number): void => {
    done += work;
    if (done - reported < ROWS_PER_REPORT) return;
    reported = done;
    progress?.('Making rows, tasks and episodes', Math.min(1, done / total));
  };

  // Making a customer is most of the work, so all that comes of one is written from one making.
  const writer = new ReleaseWriter(plan, sink);
  const tableFiles = new TableFiles(plan, sql.stash, hire, advance);
  const taskFiles = new TaskFiles(plan, sql.stash);
  try {
    await writeEpisodes(plan, new Stages(plan, sql), writer, async (played) => {
      const { release, planned, careful } = played;
      await tableFiles.add(planned.scenario);
      await taskFiles.add(release, planned, careful);
      advance((1 + played.episodes) * ROWS_PER_EPISODE);
    });
    await tableFiles.fill();
  } finally {
    await tableFiles.end();
  }

  progress?.('Writing the tables', 1);
  const rows = await tableFiles.write(writer);
  await taskFiles.write(writer);
  await writer.text(SPEC_PATH, 'spec', specText({ ...spec, seed: plan.seed }));
  return { releaseId: await writer.finish(), name: plan.name, rows, tasks, episodes };
}

/**
 * Sorted, so that the order in which a form or a person wrote the fields does not move the id.
 * A domain keeps its order, which is that of its columns and its checks.
 */
function specText({ domain, ...others }: Spec): string {
  const sorted = parseJson(stringifyJson(others, { sortKeys: true })) as JsonObject;
  return jsonFileText({ ...sorted, domain });
}
