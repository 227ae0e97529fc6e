import type { Problem } from '../../lib/core/errors';
import { memorySource, type FileSource } from '../../lib/core/files/source';
import type { JsonObject } from '../../lib/core/format/json';
import type { Draft } from '../../lib/core/release/draft';
import { openRelease, type Release } from '../../lib/core/release/release';
import { Scheduler } from '../../lib/core/sql/scheduler';
import { selectRows } from '../../lib/core/tables/rows';
import type { Files } from '../files';
import { openSource } from '../releases';
import { wasmDatabase } from '../wasm-database';

/** One of the two places where a release is read. */
export interface Host {
  name: string;
  openSource: (source: FileSource, draft?: Draft) => Promise<Release>;
  open: (files: Files, draft?: Draft) => Promise<Release>;
}

function host(name: string, open: Host['openSource']): Host {
  return {
    name,
    openSource: open,
    open: (files, draft) => open(memorySource('fixture', files), draft),
  };
}

export const TERMINAL = host('terminal', openSource);
export const BROWSER = host('browser', async (source, draft) =>
  openRelease(source, new Scheduler(await wasmDatabase()).lane('visible'), draft),
);
export const HOSTS = [TERMINAL, BROWSER];

export async function rowsOf({ tables }: Release, name = 't'): Promise<JsonObject[]> {
  return selectRows(tables.warehouse.sql, await tables.get(name), 'true');
}

export async function problemsOf({ tables }: Release, name = 't'): Promise<Problem[]> {
  return (await tables.get(name)).problems;
}
