import { sha256Hex } from '../../bytes';
import { own } from '../../collections';
import { isJsonFile } from '../../files/entries';
import { findFile, type SourceFile } from '../../files/source';
import type { TableFormat } from '../../format/spec';
import { BASE_SNAPSHOT } from '../../format/task';
import type { Release } from '../../release/release';
import type { Column } from '../../tables/column';
import { csvLayout } from '../../tables/csv-header';
import { isCsvFile } from '../../tables/load-csv';
import { isParquetFile } from '../../tables/parquet-footer';
import { tableFormatOf } from '../layout';

/** MD5, SHA-1, SHA-256 or SHA-512. */
const DIGEST = /^([0-9a-f]{32}|[0-9a-f]{40}|[0-9a-f]{64}|[0-9a-f]{128})$/;
const NAME_FOR_BLANK_HEADING = /^column\d+$/;

export interface DataFile {
  path: string;
  format: TableFormat;
  /** For CSV: the separator, and the number of lines above the header. */
  delimiter: string;
  skip: number;
}

export interface LoadedTable {
  name: string;
  files: DataFile[];
  /** For text files, whose readers would otherwise guess, and turn "007" into 7. */
  columns: Column[];
}

/** What loader code must check and read, whatever its language. */
export interface LoaderPlan {
  /** Only where it is safe to stand in a comment. */
  releaseId: string | undefined;
  digests: { path: string; digest: string }[];
  counts: { files: DataFile[]; rows: number }[];
  tables: LoadedTable[];
  tasks: DataFile[];
  /** The files that the manifest states no digest for. */
  undigested: number;
}

/** It describes the files as they were opened, since those are what the user has on disk. */
export async function loaderPlan(release: Release): Promise<LoaderPlan> {
  const { manifest, opened, mapping } = release;
  const describe = (paths: readonly string[]): Promise<DataFile[]> =>
    Promise.all(paths.flatMap((path) => findFile(opened, path) ?? []).map(dataFile));

  const digests: LoaderPlan['digests'] = [];
  const counts: LoaderPlan['counts'] = [];
  if (manifest) digests.push({ path: manifest.path, digest: await sha256Hex([manifest.bytes]) });
  for (const { name, paths, digest: stated, rows, refused } of manifest?.files ?? []) {
    if (refused) continue;
    const digest = stated?.replace(/^\w+[:-]/, '').toLowerCase() ?? '';
    if (paths.length <= 1 && DIGEST.test(digest)) digests.push({ path: paths[0] ?? name, digest });
    const isCountable = (path: string): boolean =>
      isJsonFile(path) || isCsvFile(path) || isParquetFile(path);
    if (rows === undefined || !paths.every(isCountable)) continue;
    // A missing file is still named, so that the code fails on it.
    const files = paths.length > 0 ? await describe(paths) : [assumedFile(name)];
    counts.push({ files, rows });
  }

  const paths = opened.files.map(({ path }) => path);
  const digested = new Set(digests.map(({ path }) => path));
  const releaseId = manifest?.releaseId ?? '';
  return {
    releaseId: /^[\w.-]+$/.test(releaseId) ? releaseId : undefined,
    digests,
    counts,
    tables: await loadedTables(release),
    tasks: await describe(paths.filter((path) => own(mapping.files, path)?.kind === 'tasks')),
    undigested: paths.filter((path) => own(mapping.files, path) && !digested.has(path)).length,
  };
}

async function loadedTables({ tables }: Release): Promise<LoadedTable[]> {
  const loaded: LoadedTable[] = [];
  for (const name of tables.names) {
    for (const snapshot of tables.snapshotsOf(name)) {
      const files = await Promise.all(tables.files(name, snapshot).map(dataFile));
      const isText = files.some(({ format }) => format !== 'parquet');
      const columns = isText ? (await tables.get(name, snapshot)).columns : [];
      const isInFile = ({ name: column }: Column): boolean =>
        !files.some(
          ({ path, format }) =>
            `/${path}`.includes(`/${column}=`) ||
            (format === 'csv' && NAME_FOR_BLANK_HEADING.test(column)),
        );
      loaded.push({
        name: snapshot === BASE_SNAPSHOT ? name : `${snapshot}/${name}`,
        files,
        columns: columns.filter(isInFile),
      });
    }
  }
  return loaded;
}

function assumedFile(path: string): DataFile {
  return { path, format: tableFormatOf(path), delimiter: ',', skip: 0 };
}

async function dataFile(file: SourceFile): Promise<DataFile> {
  // A file that cannot be read has a finding of its own, and the loader will fail on it too.
  const layout = isCsvFile(file.path) && (await csvLayout(file).catch(() => undefined));
  return {
    ...assumedFile(file.path),
    ...(layout && { delimiter: layout.delimiter, skip: layout.skip }),
  };
}
