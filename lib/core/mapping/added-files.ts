import { isJsonFile, isJsonLinesFile } from '../files/entries';
import type { SourceFile } from '../files/source';
import { headOf } from '../files/text';
import type { FileRole } from '../format/mapping';
import { isCsvFile } from '../tables/load-csv';
import { isParquetFile } from '../tables/parquet-footer';
import { defaultRole } from './infer-files';
import { withoutEnding } from './table-copies';
import { holdsData } from './unread-data';

/**
 * Nothing is guessed in a sealed release. But a file that was added at a usual path has that path's role
 * however its rows are saved, as `events/b.jsonl.gz` has. It never displaces a file that is read already.
 */
export async function rolesOfAdded(
  added: readonly SourceFile[],
  files: readonly SourceFile[],
): Promise<Map<string, FileRole>> {
  const isAdded = new Set(added);
  const taken = new Set(
    files.filter((file) => !isAdded.has(file)).map(({ path }) => withoutEnding(path)),
  );
  const roles = new Map<string, FileRole>();
  for (const file of added) {
    const stem = withoutEnding(file.path);
    const role = defaultRole(`${stem}.jsonl`);
    if (role.kind === 'other' || taken.has(stem)) continue;
    if ((await isListFor(role, file)) && (await holdsData(file))) roles.set(file.path, role);
  }
  return roles;
}

async function isListFor({ kind }: FileRole, file: SourceFile): Promise<boolean> {
  const { path } = file;
  if (isCsvFile(path) || isParquetFile(path)) return kind === 'table';
  if (!isJsonFile(path)) return false;
  // A damaged file gets its role, so that reading it names the cause.
  return isJsonLinesFile(path) || !/^\s*\{/.test(await headOf(file).catch(() => ''));
}
