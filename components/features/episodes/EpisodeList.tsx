import { Route, SearchX } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { VerdictBadge } from '@/components/release/badges';
import { IdLink, ViewLink } from '@/components/release/links';
import { matchesSearch } from '@/components/release/ListAndDetail';
import { EmptyState } from '@/components/ui/Feedback';
import { SearchInput, Segmented } from '@/components/ui/Field';
import { Page, PageHeader, Toolbar } from '@/components/ui/Page';
import { VirtualList } from '@/components/ui/VirtualList';
import type { EpisodeSummary } from '@/lib/core/release/episode-log';
import { counted, formatCount } from '@/lib/core/words';
import { setParams, useParam } from '@/lib/state/router';
import { episodeView } from '@/lib/state/views';
import styles from './Episodes.module.css';

const ROW_HEIGHT = 36;

export function EpisodeList({ episodes }: { episodes: readonly EpisodeSummary[] }): ReactNode {
  const search = useParam('q') ?? '';
  const verdict = useParam('verdict') ?? '';
  const shown = useMemo(
    () =>
      episodes.filter(
        ({ id, taskId, agent, outcome, passed }) =>
          (verdict === '' || passed === (verdict === 'passed')) &&
          matchesSearch(search, id, taskId, agent, outcome),
      ),
    [episodes, search, verdict],
  );
  if (episodes.length === 0) {
    return (
      <EmptyState icon={Route} title="This release has no recorded episodes">
        If one of its files is an event log, say so on the Mapping screen.
      </EmptyState>
    );
  }
  const count = (passed: boolean): number =>
    episodes.filter((episode) => episode.passed === passed).length;
  const choices = [
    { value: '', label: 'All' },
    { value: 'failed', label: `Failed ${formatCount(count(false))}` },
    { value: 'passed', label: `Passed ${formatCount(count(true))}` },
  ];
  const hasVerdicts = count(true) + count(false) > 0;
  const hasCosts = episodes.some(({ costUsd }) => costUsd !== null);

  return (
    <Page>
      <PageHeader title="Episodes">
        <span className="faint" role="status">
          {counted(episodes.length, 'episode')}
          {hasVerdicts && `, ${formatCount(count(true))} recorded as passed`}
        </span>
      </PageHeader>
      <Toolbar>
        <SearchInput
          className={styles.search}
          label="Search episodes"
          value={search}
          onChange={(q) => setParams({ q }, { replace: true })}
        />
        {hasVerdicts && (
          <Segmented
            label="Verdict"
            value={verdict}
            choices={choices}
            onChange={(next) => setParams({ verdict: next }, { replace: true })}
          />
        )}
      </Toolbar>
      <div className={styles.headings} aria-hidden>
        <span>Episode</span>
        <span>Task</span>
        <span>Agent</span>
        <span>Recorded</span>
        <span>Calls</span>
        <span>Writes</span>
        <span>Refused</span>
        <span>{hasCosts && 'Cost'}</span>
      </div>
      {shown.length === 0 && (
        <EmptyState icon={SearchX} title="No episode matches">
          Try fewer words, or all verdicts.
        </EmptyState>
      )}
      <VirtualList label="Episodes" items={shown} rowHeight={ROW_HEIGHT}>
        {(episode) => <EpisodeRow episode={episode} />}
      </VirtualList>
    </Page>
  );
}

function EpisodeRow({ episode }: { episode: EpisodeSummary }): ReactNode {
  const { id, taskId, agent, passed, calls, writes, refusals, costUsd } = episode;
  return (
    <div className={styles.episode}>
      <ViewLink view={episodeView(id)} className={`${styles.open} truncate`}>
        {id}
      </ViewLink>
      <span className="truncate">{taskId !== null && <IdLink kind="task" id={taskId} />}</span>
      <span className="truncate soft">{agent}</span>
      <span>
        <VerdictBadge passed={passed} />
      </span>
      <span>{formatCount(calls)}</span>
      <span>{formatCount(writes)}</span>
      <span className={refusals === 0 ? 'faint' : undefined}>{formatCount(refusals)}</span>
      <span className="soft">{costUsd !== null && `$${costUsd.toFixed(3)}`}</span>
    </div>
  );
}
