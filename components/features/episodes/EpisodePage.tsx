import { ChevronDown, ChevronUp, Route } from 'lucide-react';
import type { ReactNode } from 'react';
import { VerdictBadge } from '@/components/release/badges';
import { IdLink, PlaceContext, ViewLink } from '@/components/release/links';
import { Stepper } from '@/components/release/Stepper';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { EmptyState } from '@/components/ui/Feedback';
import { Page, PageHeader } from '@/components/ui/Page';
import type { Timeline } from '@/lib/core/inspect/timeline';
import type { EpisodeSummary } from '@/lib/core/release/episode-log';
import { useCommands } from '@/lib/state/commands';
import { navigate, setParams, useParam } from '@/lib/state/router';
import { episodeView } from '@/lib/state/views';

export function EpisodePage({
  timeline,
  episodes,
}: {
  timeline: Timeline;
  episodes: readonly EpisodeSummary[];
}): ReactNode {
  const { episode, steps, snapshot, handoffs } = timeline;
  const seq = Number(useParam('seq'));
  // A faulty log may use one `seq` twice, and each of those events must still have an address.
  const repeat = Number(useParam('repeat')) || 0;
  const firstWith = (wanted: number | undefined): number =>
    steps.findIndex(({ event }) => event.seq === wanted);
  const current = Math.max(0, Math.min(steps.length - 1, firstWith(seq) + repeat));
  const seek = (index: number): void => {
    const wanted = steps[index]?.event.seq;
    const later = index - firstWith(wanted);
    setParams(
      { seq: String(wanted), repeat: later > 0 ? String(later) : undefined },
      { replace: true },
    );
  };

  const position = episodes.findIndex(({ id }) => id === episode.episode_id);
  const [previous, next] = [episodes[position - 1], episodes[position + 1]];
  const open = (other: EpisodeSummary | undefined): void =>
    other && navigate(episodeView(other.id));
  useCommands([
    { title: 'Next episode', keys: [']'], run: () => open(next) },
    { title: 'Previous episode', keys: ['['], run: () => open(previous) },
  ]);

  const before = (
    <>
      <ViewLink view={{ screen: 'episodes' }}>Episodes</ViewLink>
      <span className="faint">/</span>
    </>
  );
  const actions = (
    <>
      <Button
        icon={ChevronUp}
        label="Previous episode"
        disabled={!previous}
        onClick={() => open(previous)}
      />
      <Button icon={ChevronDown} label="Next episode" disabled={!next} onClick={() => open(next)} />
    </>
  );
  const ending =
    episode.outcome &&
    [episode.outcome.outcome, episode.outcome.reason_code].filter(Boolean).join(': ');
  return (
    <Page>
      <PageHeader before={before} title={episode.episode_id} actions={actions}>
        <VerdictBadge passed={episode.passed} prefix="recorded as" />
        {ending && <Badge title="The outcome that the agent stated">{ending}</Badge>}
        <span className="faint truncate">
          {episode.task_id && (
            <>
              task <IdLink kind="task" id={episode.task_id} />
            </>
          )}
          {episode.agent && ` · ${episode.agent}`}
        </span>
      </PageHeader>
      {steps.length === 0 ? (
        <EmptyState icon={Route} title="This episode has no events">
          The agent made no call, or its events are in a file that is not mapped as events.
        </EmptyState>
      ) : (
        <PlaceContext value={{ snapshot }}>
          <Stepper steps={steps} current={current} onSeek={seek} handoffs={handoffs} />
        </PlaceContext>
      )}
    </Page>
  );
}
