import type { FileSource, SourceFile } from '../../files/source';
import { openText, readJson } from '../../files/text';
import { isJsonObject, type Json } from '../../format/json';
import { MANIFEST_PATH } from '../../format/manifest';
import { isCsvFile } from '../../tables/load-csv';
import { isResults } from './results';
import { readTable } from './tables';
import { isTauTasks } from './tasks';

export const JSON_FILE = /\.json(\.gz)?$/i;
export const TASKS_FILE = /^tasks\.json(\.gz)?$/i;
export const DATABASE_FILE = /^db\.json(\.gz)?$/i;

/** tau2-bench writes none of these. */
const RELEASE_FILE = /\.(parquet|jsonl|ndjson)(\.gz)?$/i;

const HEAD_BYTES = 64 * 1024;
const RESULTS_MEMBER = /"(simulations|agent_info|num_trials|user_scenario)"\s*:/;

export async function isTauDomain(source: FileSource): Promise<boolean> {
  const { files } = source;
  if (files.some(({ path }) => path.toLowerCase() === MANIFEST_PATH)) return false;

  // Tasks settle it either way. Where they are empty or damaged, the other files may still tell.
  const tasks = await tryReadJson(files.find(({ path }) => TASKS_FILE.test(path)));
  if (typeof tasks === 'object' && tasks !== null && Object.keys(tasks).length > 0) {
    return isTauTasks(tasks);
  }
  if (files.some(({ path }) => RELEASE_FILE.test(path))) return false;
  // Many a folder has a db.json. Beside CSV tables, it takes tau2's own tasks or results to tell.
  const database = files.find(({ path }) => DATABASE_FILE.test(path));
  const hasCsv = files.some(({ path }) => isCsvFile(path));
  if (!hasCsv && isDatabase(await tryReadJson(database))) return true;

  for (const file of files) {
    if ((await mayBeResults(file)) && isResults(await tryReadJson(file))) return true;
  }
  return false;
}

/** Looks only at the start of a file, so that large JSON of other kinds is never parsed. */
export async function mayBeResults(file: SourceFile): Promise<boolean> {
  if (!JSON_FILE.test(file.path)) return false;
  const decoder = new TextDecoder();
  let head = '';
  try {
    for await (const chunk of (await openText(file)).chunks) {
      head += decoder.decode(chunk.subarray(0, HEAD_BYTES), { stream: true });
      if (head.length >= HEAD_BYTES || chunk.length >= HEAD_BYTES) break;
    }
  } catch {
    // What was read before the damage is still worth a look.
  }
  return head.trimStart().startsWith('{') && RESULTS_MEMBER.test(head);
}

function isDatabase(value: Json): boolean {
  return (
    isJsonObject(value) &&
    Object.entries(value).some(([name, table]) => readTable(name, table) !== undefined)
  );
}

/** Whoever opens the file next reports what is wrong with it. */
async function tryReadJson(file: SourceFile | undefined): Promise<Json> {
  return file ? readJson(file).catch(() => null) : null;
}
