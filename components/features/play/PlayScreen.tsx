import { FastForward, Play as PlayIcon, RotateCcw } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { LinkedText } from '@/components/release/linked-values';
import { IdLink, PlaceContext } from '@/components/release/links';
import { Button } from '@/components/ui/Button';
import { EmptyState } from '@/components/ui/Feedback';
import { Facts, Page, PageBody, PageHeader, Section } from '@/components/ui/Page';
import { Split } from '@/components/ui/Split';
import type { Task } from '@/lib/core/format/task';
import type { Item } from '@/lib/core/release/items';
import { counted } from '@/lib/core/words';
import { usePlay } from '@/lib/state/play';
import { useRelease, useSummary } from '@/lib/state/release-context';
import { useParam, useRoute } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { CallForm } from './CallForm';
import { FinishForm, KeepRun } from './Finish';
import { forkAt, type Fork } from './fork';
import { PlayedSteps } from './PlayedSteps';

export function PlayScreen(): ReactNode {
  const id = useRoute((route) => route.path[0]) ?? '';
  const { tools } = useSummary();
  const item = useAnswer('taskItem', { id });
  const forked = useParam('fork');
  const step = Number(useParam('step')) || 1;
  const recorded = useAnswer('timeline', forked === undefined ? null : { id: forked });
  if (tools.every(({ declared }) => declared)) {
    return (
      <EmptyState icon={PlayIcon} title="This release cannot be played">
        Its tools have no contracts, so there is nothing to run. Its recorded episodes can still be
        stepped through and graded.
      </EmptyState>
    );
  }
  return (
    <Answered whole answer={item}>
      {(data) =>
        forked === undefined ? (
          <PlayTask key={id} item={data} />
        ) : (
          <Answered whole answer={recorded}>
            {(timeline) => (
              <PlayTask key={`${forked}@${step}`} item={data} fork={forkAt(timeline, step)} />
            )}
          </Answered>
        )
      }
    </Answered>
  );
}

function PlayTask({ item, fork }: { item: Item<Task>; fork?: Fork }): ReactNode {
  const task = item.value;
  const [play, setPlay] = usePlay(task.task_id, fork);
  const { fingerprint } = useRelease();
  const start = fork?.calls ?? [];
  // The recording's calls that this play has not yet matched with one of its own.
  const remaining = fork?.later.slice(play.calls.length - start.length) ?? [];
  const played = useAnswer('play', play, { keepPrevious: true });
  // Null follows the newest thing: the last step, or the verdict once there is one.
  const [chosen, setChosen] = useState<number | null>(null);
  const move = (next: Parameters<typeof setPlay>[0]): void => {
    setPlay(next);
    setChosen(null);
  };
  const isFinished = play.finish !== undefined;

  const before = (
    <>
      {fork ? (
        <IdLink kind="episode" id={fork.episodeId} />
      ) : (
        <IdLink kind="task" id={task.task_id} />
      )}
      <span className="faint">/</span>
    </>
  );
  const reset = (
    <Button
      icon={RotateCcw}
      disabled={play.calls.length === start.length && !isFinished}
      onClick={() => move({ calls: start })}
    >
      Reset
    </Button>
  );
  const controls = (
    <PageBody>
      <Section title="You are the agent">
        <p>
          <LinkedText>{task.instruction}</LinkedText>
        </p>
        <Facts
          facts={{
            Policies:
              task.policies.length > 0 &&
              task.policies.map((id) => <IdLink key={id} kind="policy" id={id} />),
            Now: task.now,
          }}
        />
      </Section>
      {isFinished ? (
        <KeepRun item={item} play={play} passed={played.data?.grade?.passed} />
      ) : (
        <>
          <CallForm
            identity={`${fingerprint} ${task.task_id} ${fork?.name ?? ''}`}
            model={fork?.later[0]}
            onCall={(call) => move({ calls: [...play.calls, call] })}
          />
          {remaining.length > 0 && (
            <Button
              icon={FastForward}
              onClick={() => move({ calls: [...play.calls, ...remaining] })}
            >
              Play the next {counted(remaining.length, 'call')} as recorded
            </Button>
          )}
          <FinishForm
            model={fork?.finish}
            onFinish={(finish) => move({ calls: play.calls, finish })}
          />
        </>
      )}
    </PageBody>
  );
  const timeline = (
    <Answered whole answer={played}>
      {({ steps, grade }) => (
        <PlayedSteps steps={steps} grade={grade} chosen={chosen} onChoose={setChosen} />
      )}
    </Answered>
  );
  return (
    <Page>
      <PageHeader
        before={before}
        title={fork ? `Fork at step ${fork.step}` : 'Play'}
        actions={reset}
      >
        <span className="faint">
          {counted(play.calls.length, 'call')}
          {isFinished && ', finished'}
          {fork && '. The recording stays as it is'}
        </span>
      </PageHeader>
      <PlaceContext value={{ snapshot: task.seed_snapshot }}>
        <Split label="Resize the controls" firstSize="37%" first={controls} second={timeline} />
      </PlaceContext>
    </Page>
  );
}
