import { findOwnLogs } from '../../mapping/own-logs';
import { filesOfKind } from '../../mapping/resolve';
import type { EpisodeLog } from '../../release/episode-log';
import type { CheckContext } from '../context';
import type { ForeignLog } from './subject';

export async function describeForeignLog(
  context: CheckContext,
  log: EpisodeLog,
): Promise<ForeignLog> {
  const { files, mapping } = context.release;
  if (!mapping.events) return { files: new Set(), numbering: 'none' };
  const own = await findOwnLogs(files);
  const paths = filesOfKind(files, mapping, 'events')
    .map(({ path }) => path)
    .filter((path) => !own.has(path));
  return { files: new Set(paths), numbering: paths.length > 0 ? log.mappedNumbering() : 'none' };
}
