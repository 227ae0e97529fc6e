import { useMemo, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { PlaceContext } from '@/components/release/links';
import { StepsContext } from '@/components/release/StepLink';
import type { NotesAt } from '@/components/timeline/NoteIcons';
import { Segmented } from '@/components/ui/Field';
import { Page, PageBody, Toolbar } from '@/components/ui/Page';
import { groupBy } from '@/lib/core/collections';
import type { Diagnosis } from '@/lib/core/episodes/diagnosis';
import { momentName } from '@/lib/core/episodes/moment';
import type { Step, Timeline } from '@/lib/core/episodes/timeline';
import { useCommands } from '@/lib/state/commands';
import { useReviews } from '@/lib/state/reviews';
import { useParam } from '@/lib/state/router';
import type { Answer } from '@/lib/state/use-answer';
import { CallComparison } from './CallComparison';
import { EpisodeHeader } from './EpisodeHeader';
import { ReviewBar } from './ReviewBar';
import { StepActions } from './StepActions';
import { StepPane } from './StepPane';
import { Stepper } from './Stepper';
import { usePosition, VIEWS } from './use-position';
import { VerdictPane } from './VerdictPane';

export function EpisodePage({
  timeline,
  diagnosis,
}: {
  timeline: Timeline;
  diagnosis: Answer<Diagnosis>;
}): ReactNode {
  const { episode, steps, snapshot, handoffs, stepsToCome = 0 } = timeline;
  const id = episode.episode_id;
  const { current, view, seek, show } = usePosition(steps, diagnosis.data);
  const agentView = useParam('agent') !== undefined;
  const step = steps[current];
  const review = useReviews().get(id);
  useCommands([
    {
      title: 'Show or leave the verdict',
      keys: ['v'],
      run: () => show(view === 'verdict' ? 'step' : 'verdict'),
    },
    {
      title: 'Show or leave the comparison',
      keys: ['d'],
      run: () => show(view === 'compare' ? 'step' : 'compare'),
    },
  ]);

  const handoffsAt = useMemo(
    () =>
      stepsToCome > 0
        ? []
        : handoffs.map((handoff) => ({ handoff, index: stepOf(steps, handoff.seq) })),
    [steps, handoffs, stepsToCome],
  );
  const notesAt = useMemo(
    () =>
      (review?.notes ?? [])
        .map((note) => ({ note, index: stepOf(steps, note.seq) }))
        .filter(({ note, index }) => stepsToCome === 0 || steps[index]?.event.seq === note.seq),
    [steps, review, stepsToCome],
  );
  const marks = useMemo(() => {
    const reviews = groupBy(notesAt, ({ index }) => index);
    const kept = groupBy(handoffsAt, ({ index }) => index);
    const at = (index: number): NotesAt => ({
      review: (reviews.get(index) ?? []).map(({ note }) => `Your note: ${note.note}`).join('\n'),
      handoff: (kept.get(index) ?? [])
        .map(({ handoff }) => `Handoff note ${handoff.handoff_id}`)
        .join('\n'),
    });
    return new Map([...reviews.keys(), ...kept.keys()].map((index) => [index, at(index)]));
  }, [notesAt, handoffsAt]);

  // Links lead to a record as this step left it, and from the verdict as the episode did.
  const seq = (view === 'step' ? step : steps.at(-1))?.event.seq ?? 0;
  const moment = momentName({ episodeId: id, seq, agentView });
  const pane = (
    <Page>
      <Toolbar>
        <Segmented label="View" value={view} choices={VIEWS} onChange={show} />
        <span className="grow" />
        {step && (
          <StepActions
            episode={episode}
            step={step}
            moment={moment}
            agentView={agentView}
            isShown={view === 'step'}
          />
        )}
      </Toolbar>
      {view === 'step' && (
        <StepPane
          episodeId={id}
          index={current}
          agentView={agentView}
          handoffs={handoffsAt.flatMap(({ handoff, index }) =>
            index === current ? [handoff] : [],
          )}
        />
      )}
      {view === 'compare' && <CallComparison episode={episode} />}
      {view === 'verdict' && (
        <PageBody>
          <Answered answer={diagnosis}>
            {(data) => <VerdictPane diagnosis={data} notes={handoffsAt} />}
          </Answered>
        </PageBody>
      )}
    </Page>
  );
  return (
    <Page>
      <EpisodeHeader episode={episode} grade={diagnosis.data?.grade} />
      <StepsContext value={{ steps, seek }}>
        <PlaceContext value={{ snapshot, moment }}>
          {steps.length === 0 ? (
            pane
          ) : (
            <Stepper
              steps={steps}
              stepsToCome={stepsToCome}
              current={current}
              onSeek={seek}
              notes={marks}
              agentView={agentView}
            >
              {pane}
            </Stepper>
          )}
        </PlaceContext>
        <ReviewBar episodeId={id} current={current} notes={notesAt} />
      </StepsContext>
    </Page>
  );
}

/** A note that names no event of this episode stands at its end. */
function stepOf(steps: readonly Step[], seq: number | null | undefined): number {
  const index = steps.findIndex(({ event }) => event.seq === seq);
  return index < 0 ? Math.max(0, steps.length - 1) : index;
}
