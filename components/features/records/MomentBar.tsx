import { ChevronLeft, ChevronRight, History, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { stepLabel } from '@/components/release/StepLink';
import { eventTitle } from '@/components/timeline/event-look';
import { Button } from '@/components/ui/Button';
import { Checkbox } from '@/components/ui/Field';
import { momentName, type Moment } from '@/lib/core/episodes/moment';
import { runLabel } from '@/lib/core/episodes/play-name';
import { useCommands } from '@/lib/state/commands';
import { setParams } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { episodeView, snapshotParam } from '@/lib/state/views';
import styles from './Records.module.css';

/** Says which step of which episode the records are shown as of, and moves between its changes. */
export function MomentBar({ moment }: { moment: Moment }): ReactNode {
  const { episodeId, seq, agentView } = moment;
  const timeline = useAnswer('timeline', { id: episodeId }).data;
  const steps = timeline?.steps ?? [];
  const event = steps.findLast((step) => step.event.seq <= seq)?.event;
  const changes = steps.filter(({ diffs }) => diffs.length > 0).map((step) => step.event.seq);
  const start = (steps[0]?.event.seq ?? 1) - 1;
  const next = changes.find((other) => other > seq);
  const previous = [start, ...changes].filter((other) => other <= seq).at(-2);

  const go = (to: Partial<Moment>): void =>
    setParams({ snapshot: momentName({ ...moment, ...to }) }, { replace: true });
  const goTo = (other: number | undefined): void => {
    if (other !== undefined) go({ seq: other });
  };
  useCommands([
    { title: 'State after the next change', keys: ['c'], run: () => goTo(next) },
    { title: 'State before the last change', keys: ['C'], run: () => goTo(previous) },
  ]);

  return (
    <section className={styles.moment} aria-label="As of">
      <History />
      <span className="truncate">
        As of{' '}
        <ViewLink view={episodeView(episodeId, event?.seq)}>
          <strong>{runLabel(episodeId)}</strong>,{' '}
          {event ? `${stepLabel(event)}: ${eventTitle(event)}` : 'at its start'}
        </ViewLink>
      </span>
      <Button
        variant="quiet"
        repeats
        icon={ChevronLeft}
        label="Before the last change"
        disabled={previous === undefined}
        onClick={() => goTo(previous)}
      />
      <Button
        variant="quiet"
        repeats
        icon={ChevronRight}
        label="After the next change"
        disabled={next === undefined}
        onClick={() => goTo(next)}
      />
      <span className="grow" />
      <Checkbox checked={agentView} onChange={(checked) => go({ agentView: checked })}>
        Only what the agent could see
      </Checkbox>
      <Button
        variant="quiet"
        icon={X}
        label="Back to the snapshot"
        onClick={() => setParams({ snapshot: snapshotParam(timeline?.snapshot) })}
      />
    </section>
  );
}
