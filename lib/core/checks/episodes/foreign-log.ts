import { findOwnLogs } from '../../mapping/own-logs';
import { filesOfKind } from '../../mapping/resolve';
import type { EpisodeLog, SeqRange } from '../../release/episode-log';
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
    numbering: hasSeq ? numberingOf([...log.mappedSeqs.values()]) : 'none',
  };
}

/**
 * Another tool may count from 0, in tens, or through all of its episodes. A gap means a lost event
 * only where its episodes, as a rule, count one by one from the same number.
 */
function numberingOf(ranges: readonly SeqRange[]): Numbering {
  const episodes = ranges.length;
  const fromZero = ranges.filter(({ first }) => first === 0).length;
  const fromOne = ranges.filter(({ first }) => first === 1).length;
  const dense = ranges.filter(({ first, last, events }) => last - first < events).length;
  const startsAlike = Math.max(fromZero, fromOne) * 2 > episodes;
  if (!startsAlike || (episodes > 1 && dense * 2 < episodes)) return 'rising';
  return { from: fromZero > fromOne ? 0 : 1 };
}
