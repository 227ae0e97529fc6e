import { once } from '../../collections';
import { FINDING_CODES } from '../../format/catalogue';
import { inBatches } from '../../release/episode-batches';
import type { EpisodeLog, EpisodeSummary } from '../../release/episode-log';
import type { CheckContext } from '../context';
import { notApplicable, type Note } from '../notes';
import { overlapping } from '../overlapping';
import { AGAINST_CONTRACTS } from './contract';
import { END_ROWS } from './end-rows';
import { describeForeignLog } from './foreign-log';
import { KNOWN_TASK, PARTIAL_WRITES, RETRY_KEYS, SEQUENCE } from './log';
import { episodeSubject, toolsCalled } from './subject';
import { VERDICTS } from './verdict';
import { VERSIONS } from './versions';

const CHECKS = [
  KNOWN_TASK,
  SEQUENCE,
  VERSIONS,
  RETRY_KEYS,
  PARTIAL_WRITES,
  END_ROWS,
  AGAINST_CONTRACTS,
  VERDICTS,
];

export async function checkEpisodes(
  context: CheckContext,
  only?: readonly EpisodeSummary[],
): Promise<Note[]> {
  const { release, memory, sql } = context;
  const log = await release.episodes();
  const summaries = only ?? log.inOrder;
  if (summaries.length === 0) {
    const codes = FINDING_CODES.filter((code) => code.startsWith('episode.'));
    return [notApplicable(codes, 'The release has no episodes.')];
  }

  const notes = new Map<EpisodeSummary, readonly Note[]>();
  for (const summary of summaries) {
    const kept = memory.kept.get(slotOf(summary));
    if (kept && kept.stamp === stampOf(context, log, summary, kept.tools ?? [])) {
      notes.set(summary, kept.notes);
    }
  }

  const foreignLog = once(() => describeForeignLog(context, log));
  const facts = new FactLists();
  const waiting = summaries.filter((summary) => !notes.has(summary));
  await overlapping(inBatches(waiting), async (batch) => {
    context.report('Checking episodes', notes.size / summaries.length);
    const foreign = await foreignLog();
    const { failures } = context;
    const recorded = await log.read(
      sql,
      batch.map(({ id }) => id),
    );
    const results = await context.runBatch(
      CHECKS,
      recorded.map((one) => episodeSubject(release, one, foreign)),
    );
    batch.forEach((summary, index) => {
      const found = facts.shared(results[index] ?? []);
      const episode = recorded[index];
      notes.set(summary, found);
      if (!episode || context.failures > failures || context.options.isLastRun) return;
      const tools = toolsCalled(episode);
      const stamp = stampOf(context, log, summary, tools);
      memory.kept.set(slotOf(summary), { stamp, notes: found, tools });
    });
  });
  return summaries.flatMap((summary) => notes.get(summary) ?? []);
}

/** Most episodes show only a few facts, and the same as many others. */
class FactLists {
  private readonly lists = new Map<string, readonly Note[]>();

  shared(notes: readonly Note[]): readonly Note[] {
    if (!notes.every((note) => note.kind === 'fact')) return notes;
    const id = JSON.stringify(notes.map(({ fact }) => fact));
    if (!this.lists.has(id)) this.lists.set(id, notes);
    return this.lists.get(id) ?? notes;
  }
}

function slotOf({ id }: EpisodeSummary): string {
  return `episode ${id}`;
}

function stampOf(
  { release, stamps }: CheckContext,
  log: EpisodeLog,
  { taskId }: EpisodeSummary,
  tools: readonly string[],
): string {
  const task = release.task(taskId ?? '');
  const setting = task ? stamps.task(task) : `${stamps.state}/${Math.min(release.tasks.length, 1)}`;
  return [log.id, setting, stamps.toolsNamed(tools)].join('/');
}
