import { ChevronDown, ChevronUp } from 'lucide-react';
import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { VerdictBadge } from '@/components/release/badges';
import { FindingsAbout } from '@/components/release/findings/FindingNotices';
import { IdLink, PlaceContext, ViewLink } from '@/components/release/links';
import { Stepper } from '@/components/release/Stepper';
import { VerdictView } from '@/components/release/VerdictView';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Segmented } from '@/components/ui/Field';
import { NoticeBar, Page, PageBody, PageHeader } from '@/components/ui/Page';
import type { Timeline } from '@/lib/core/inspect/timeline';
import type { EpisodeSummary } from '@/lib/core/release/episode-log';
import { useCommands } from '@/lib/state/commands';
import { navigate, setParams, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { episodeView } from '@/lib/state/views';

const VIEWS = [
  { value: 'steps', label: 'Steps' },
  { value: 'verdict', label: 'Verdict' },
];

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
      { view: undefined, seq: String(wanted), repeat: later > 0 ? String(later) : undefined },
      { replace: true },
    );
  };

  const grade = useAnswer('gradeOf', { id: episode.episode_id });
  const view = useParam('view') === 'verdict' || steps.length === 0 ? 'verdict' : 'steps';
  const show = (next: string): void =>
    setParams({ view: next === 'verdict' ? next : undefined }, { replace: true });

  const position = episodes.findIndex(({ id }) => id === episode.episode_id);
  const [previous, next] = [episodes[position - 1], episodes[position + 1]];
  const open = (other: EpisodeSummary | undefined): void =>
    other && navigate(episodeView(other.id));
  useCommands([
    {
      title: 'Switch between the steps and the verdict',
      keys: ['v'],
      run: () => show(view === 'steps' ? 'verdict' : 'steps'),
    },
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
      <Segmented label="View" value={view} choices={VIEWS} onChange={show} />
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
        {episode.passed === grade.data?.passed ? (
          <VerdictBadge passed={episode.passed} />
        ) : (
          <>
            <VerdictBadge passed={episode.passed} prefix="recorded" />
            <VerdictBadge passed={grade.data?.passed} prefix="graded" />
          </>
        )}
        {ending && <Badge title="The outcome that the agent stated">{ending}</Badge>}
        <span className="faint truncate">
          {episode.task_id && (
            <>
              <IdLink kind="task" id={episode.task_id} />
            </>
          )}
          {episode.agent && ` · ${episode.agent}`}
        </span>
      </PageHeader>
      <NoticeBar>
        <FindingsAbout kind="episode" subject={episode.episode_id} />
      </NoticeBar>
      <PlaceContext value={{ snapshot }}>
        {view === 'steps' ? (
          <Stepper steps={steps} current={current} onSeek={seek} handoffs={handoffs} />
        ) : (
          <PageBody>
            {steps.length === 0 && <p className="faint">This episode has no events.</p>}
            <Answered answer={grade}>
              {(data) => data && <VerdictView grade={data} steps={steps} onSeek={seek} />}
            </Answered>
          </PageBody>
        )}
      </PlaceContext>
    </Page>
  );
}
