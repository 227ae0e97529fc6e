import type { EpisodeSummary } from './episode-log';

const EPISODES_PER_BATCH = 1_000;
const EVENTS_PER_BATCH = 10_000;

/** Groups episodes so that the events of one group are few enough to hold in memory. */
export function* inBatches(summaries: readonly EpisodeSummary[]): Generator<EpisodeSummary[]> {
  let batch: EpisodeSummary[] = [];
  let events = 0;
  for (const summary of summaries) {
    batch.push(summary);
    events += summary.events;
    if (batch.length >= EPISODES_PER_BATCH || events >= EVENTS_PER_BATCH) {
      yield batch;
      batch = [];
      events = 0;
    }
  }
  if (batch.length > 0) yield batch;
}
