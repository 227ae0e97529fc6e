import { FolderInput, Route, SearchX, TriangleAlert } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { VerdictBadge } from '@/components/release/badges';
import { FindingsMark } from '@/components/release/findings/marks';
import { IdLink, ViewLink } from '@/components/release/links';
import { matchesSearch } from '@/components/release/ListAndDetail';
import { FileButton } from '@/components/ui/Button';
import { EmptyState } from '@/components/ui/Feedback';
import { SearchInput, Segmented } from '@/components/ui/Field';
import { Page, PageHeader, Toolbar } from '@/components/ui/Page';
import { VirtualList } from '@/components/ui/VirtualList';
import type { Verdict } from '@/lib/core/inspect/verdicts';
import type { EpisodeSummary } from '@/lib/core/release/episode-log';
import { counted, formatCount } from '@/lib/core/words';
import { useFindingsBy } from '@/lib/state/checks';
import { reportFailure } from '@/lib/state/draft';
import { addRecordedFolder } from '@/lib/state/play';
import { useRelease } from '@/lib/state/release-context';
import { setParams, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { episodeView } from '@/lib/state/views';
import styles from './Episodes.module.css';

const ROW_HEIGHT = 36;
const DISAGREES = 'Grading disagrees with the environment';

type Row = EpisodeSummary & { graded: Verdict | undefined };

/** The environment's verdict counts where it recorded one. */
const FILTERS = [
  {
    value: 'failed',
    label: 'Failed',
    keeps: (row: Row) => (row.passed ?? row.graded?.passed) === false,
  },
  {
    value: 'passed',
    label: 'Passed',
    keeps: (row: Row) => (row.passed ?? row.graded?.passed) === true,
  },
  {
    value: 'disagree',
    label: 'Grading disagrees',
    keeps: (row: Row) => row.graded?.disagrees === true,
  },
];

export function EpisodeList({ episodes }: { episodes: readonly EpisodeSummary[] }): ReactNode {
  const release = useRelease();
  const search = useParam('q') ?? '';
  const chosen = useParam('verdict');
  const filter = FILTERS.find(({ value }) => value === chosen);
  const verdicts = useAnswer('verdicts', {}, { priority: 'summary' }).data;
  const findings = useFindingsBy('episode');
  const rows = useMemo(
    () => episodes.map((episode): Row => ({ ...episode, graded: verdicts?.get(episode.id) })),
    [episodes, verdicts],
  );
  const shown = useMemo(
    () =>
      rows.filter(
        (row) =>
          (filter?.keeps(row) ?? true) &&
          matchesSearch(search, row.id, row.taskId, row.agent, row.outcome),
      ),
    [rows, search, filter],
  );

  const add = (
    <FileButton
      icon={FolderInput}
      pick="folder"
      title="A folder that waybill mcp --record wrote"
      onFiles={(files) => void addRecordedFolder(release, files).catch(reportFailure)}
    >
      Add recorded episodes
    </FileButton>
  );
  if (episodes.length === 0) {
    return (
      <EmptyState icon={Route} title="This release has no recorded episodes" actions={add}>
        Play a task, or record an agent with <code>waybill mcp</code>. If one of its files is an
        event log, say so on the Mapping screen.
      </EmptyState>
    );
  }
  const choices = FILTERS.flatMap(({ value, label, keeps }) => {
    const count = rows.filter(keeps).length;
    return count > 0 || value === chosen
      ? [{ value, label: `${label} ${formatCount(count)}` }]
      : [];
  });
  const isRecorded = episodes.some(({ passed }) => passed !== null);
  const byCalls = rows.filter(({ graded }) => graded?.method === 'calls').length;

  return (
    <Page>
      <PageHeader title="Episodes" actions={add}>
        <span className="faint truncate" role="status">
          {counted(episodes.length, 'episode')}
          {isRecorded &&
            `, ${formatCount(episodes.filter(({ passed }) => passed).length)} recorded as passed`}
          {byCalls > 0 &&
            `, ${byCalls === episodes.length ? 'all' : formatCount(byCalls)} graded by calls`}
        </span>
      </PageHeader>
      <Toolbar>
        <SearchInput
          className={styles.search}
          label="Search episodes"
          value={search}
          onChange={(q) => setParams({ q }, { replace: true })}
        />
        <Segmented
          label="Verdict"
          value={filter?.value ?? ''}
          choices={[{ value: '', label: 'All' }, ...choices]}
          onChange={(verdict) => setParams({ verdict }, { replace: true })}
        />
      </Toolbar>
      <div className={styles.headings} aria-hidden>
        {[
          'Episode',
          'Task',
          'Agent',
          'Recorded',
          'Graded',
          'Calls',
          'Writes',
          'Refused',
          'Cost',
        ].map((heading) => (
          <span key={heading}>{heading}</span>
        ))}
      </div>
      {shown.length === 0 && (
        <EmptyState icon={SearchX} title="No episode matches">
          Try fewer words, or all verdicts.
        </EmptyState>
      )}
      <VirtualList label="Episodes" items={shown} rowHeight={ROW_HEIGHT}>
        {(row) => <EpisodeRow row={row} marks={<FindingsMark findings={findings.get(row.id)} />} />}
      </VirtualList>
    </Page>
  );
}

function EpisodeRow({
  row: { id, taskId, agent, passed, graded, calls, writes, refusals, costUsd },
  marks,
}: {
  row: Row;
  marks: ReactNode;
}): ReactNode {
  const none = <span className="faint">–</span>;
  return (
    <div className={styles.episode}>
      <span className="row">
        <ViewLink view={episodeView(id)} className={`${styles.open} truncate`}>
          {id}
        </ViewLink>
        {marks}
      </span>
      <span className="truncate">
        {taskId === null ? none : <IdLink kind="task" id={taskId} />}
      </span>
      <span className="truncate soft">{agent ?? none}</span>
      <span>{passed === null ? none : <VerdictBadge passed={passed} />}</span>
      <span className="row" data-tone="warn">
        {graded?.passed === null ? none : <VerdictBadge passed={graded?.passed} />}
        {graded?.disagrees && <TriangleAlert className="toned" role="img" aria-label={DISAGREES} />}
      </span>
      <span>{formatCount(calls)}</span>
      <span>{formatCount(writes)}</span>
      <span className={refusals === 0 ? 'faint' : undefined}>{formatCount(refusals)}</span>
      <span className="soft">{costUsd === null ? none : `$${costUsd.toFixed(3)}`}</span>
    </div>
  );
}
