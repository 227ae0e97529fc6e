import { findOwnLogs } from '../../mapping/own-logs';
import { filesOfKind } from '../../mapping/resolve';
import type { EpisodeLog } from '../../release/episode-log';
import { quoteText } from '../../sql/quote';
import type { CheckContext } from '../context';
import type { ForeignLog, Numbering } from './subject';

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
  const hasSeq = mapping.events.fields.seq !== undefined && paths.length > 0;
  return {
    files: new Set(paths),
    numbering: hasSeq ? await numberingOf(context, log, paths) : 'none',
  };
}

/**
 * Another tool may count from 0, in tens, or through all of its episodes. A gap means a lost event
 * only where its episodes, as a rule, count one by one from the same number.
 */
async function numberingOf(
  { sql }: CheckContext,
  log: EpisodeLog,
  paths: readonly string[],
): Promise<Numbering> {
  const [row = []] = await sql.query(
    `SELECT count(*), count(*) FILTER (first = 0), count(*) FILTER (first = 1), count(*) FILTER (is_dense)
     FROM (SELECT min(seq) AS first, max(seq) - min(seq) < count(*) AS is_dense
       FROM ${log.eventsTable} WHERE file IN (${paths.map(quoteText).join(', ')}) GROUP BY episode_id)`,
  );
  const [episodes = 0, fromZero = 0, fromOne = 0, dense = 0] = row.map(Number);
  const startsAlike = Math.max(fromZero, fromOne) * 2 > episodes;
  if (!startsAlike || (episodes > 1 && dense * 2 < episodes)) return 'rising';
  return { from: fromZero > fromOne ? 0 : 1 };
}
