import { describe, expect, test } from 'vitest';
import { openShared } from '../../../test/releases';
import { hasSharedData, WITHOUT_SHARED_DATA } from '../../../test/shared-data';
import { contractIssues } from './contract-issues';
import { linesOf, runScripts } from './scripts';
import { taskNamed } from './setting';

describe.skipIf(!hasSharedData)(`a release by another program (${WITHOUT_SHARED_DATA})`, () => {
  test("each episode's calls give its recorded events and end rows again", async () => {
    const release = await openShared('examples/handover');
    const log = await release.episodes();
    const recorded = await log.read(release.tables.warehouse.sql, [...log.summaries.keys()]);
    const runs = await runScripts(
      release,
      recorded.map(({ episode, events }) => ({
        task: taskNamed(release, episode.task_id ?? ''),
        episodeId: episode.episode_id,
        lines: linesOf(events),
      })),
    );

    expect(recorded).toHaveLength(10);
    expect(runs.map(({ events }) => events)).toEqual(recorded.map(({ events }) => events));
    expect(runs.map(({ end_rows }) => new Set(end_rows))).toEqual(
      recorded.map(({ episode }) => new Set(episode.end_rows)),
    );
  });

  test('its contracts have no issues', async () => {
    expect(await contractIssues(await openShared('examples/handover'))).toEqual([]);
  });
});
