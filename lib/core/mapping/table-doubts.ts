import type { Problem } from '../errors';
import { BASE_SNAPSHOT } from '../format/task';
import type { TableFile } from '../tables/table-store';
import { inferEventFields } from './infer-events';
import type { ColumnsByTable } from './infer-shape';
import { snakeCase } from './names';

const END_STATE = /(^|_)(final|end|after|expected|goal)(_|$)/;

/** Files that were taken for the starting state, and may well be something else. */
export function tableDoubts(files: readonly TableFile[], columns: ColumnsByTable): Problem[] {
  const notes: Problem[] = [];
  const starting = files.filter(({ snapshot }) => snapshot === BASE_SNAPSHOT);
  const ending = starting.find(({ file }) =>
    END_STATE.test(snakeCase(file.path.split('/').slice(0, -1).join('/'))),
  );
  if (ending) {
    const message = 'its folder is named as an end state, but episodes are taken to start from it';
    notes.push({ code: 'file.note', file: ending.file.path, message });
  }
  for (const [table, held] of columns) {
    const file = starting.find((one) => one.table === table)?.file.path;
    const fields = inferEventFields([Object.fromEntries(held.map(({ name }) => [name, null]))]);
    if (file === undefined || !('episode_id' in fields && 'tool' in fields)) continue;
    if (!['changes', 'args', 'after'].some((name) => name in fields)) continue;
    const message = 'it looks like a log, but is read as a table: events are read only from JSON';
    notes.push({ code: 'file.note', file, message });
  }
  return notes;
}
