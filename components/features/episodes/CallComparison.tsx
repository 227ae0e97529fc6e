import { useContext, useState, type ReactNode } from 'react';
import { FieldDiffTable } from '@/components/diff/FieldDiffTable';
import { Answered } from '@/components/release/Answered';
import { OutcomeBadge } from '@/components/release/badges';
import { LinkedJson } from '@/components/release/linked-values';
import { StepLink, StepsContext } from '@/components/release/StepLink';
import { Select } from '@/components/ui/Field';
import { VirtualList } from '@/components/ui/VirtualList';
import { own } from '@/lib/core/collections';
import type { Alignment, CallPair, ComparedCall } from '@/lib/core/episodes/align';
import type { Episode } from '@/lib/core/format/episode';
import { setParams, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import styles from './CallComparison.module.css';

const ROW_HEIGHT = 32;

export function CallComparison({ episode }: { episode: Episode }): ReactNode {
  const id = episode.episode_id;
  const other = useParam('with') ?? '';
  const alignment = useAnswer('compareEpisode', { id, other: other || null });
  const others =
    useAnswer('comparableEpisodes', { id, taskId: episode.task_id ?? null }).data ?? [];
  const choices = [
    { value: '', label: 'The reference' },
    ...others.map((one) => ({
      value: one.id,
      label: one.isSameTask ? `${one.id} (same task)` : one.id,
    })),
  ];

  return (
    <>
      <div className={styles.sides}>
        <strong className="truncate">{id}</strong>
        <span />
        <Select
          label="Compare with"
          value={other}
          choices={choices}
          onChange={(next) => setParams({ with: next }, { replace: true })}
        />
      </div>
      <Answered whole answer={alignment}>
        {(data) => <Pairs key={other} alignment={data} otherName={other || 'The reference'} />}
      </Answered>
    </>
  );
}

function Pairs({
  alignment: { pairs, firstDifference },
  otherName,
}: {
  alignment: Alignment;
  otherName: string;
}): ReactNode {
  const [chosen, setChosen] = useState(firstDifference);
  const pair = pairs[chosen];
  return (
    <>
      <div className={styles.pairs} style={{ flexBasis: pairs.length * ROW_HEIGHT + 1 }}>
        <VirtualList
          label="Calls, side by side"
          items={pairs}
          rowHeight={ROW_HEIGHT}
          current={chosen}
        >
          {({ left, right, same }, index) => (
            <button
              type="button"
              className={styles.pair}
              data-same={same}
              aria-current={index === chosen}
              onClick={() => setChosen(index)}
            >
              <Call call={left} />
              <span aria-label={same ? 'same as' : 'differs from'}>{same ? '=' : '≠'}</span>
              <Call call={right} />
            </button>
          )}
        </VirtualList>
      </div>
      <section className={styles.detail} aria-label="Difference" tabIndex={0}>
        {pair ? (
          <PairDetail pair={pair} otherName={otherName} />
        ) : (
          <p className="soft">The two make the same calls, with the same outcomes.</p>
        )}
      </section>
    </>
  );
}

function Call({ call }: { call: ComparedCall | undefined }): ReactNode {
  if (!call) return <span className="faint">no such call</span>;
  return (
    <span className="row">
      <span className={styles.number}>{call.step}</span>
      <code className={`truncate grow ${call.isWrite ? '' : 'soft'}`}>{call.tool}</code>
      {call.outcome !== undefined && call.outcome !== 'read' && (
        <OutcomeBadge outcome={call.outcome} />
      )}
    </span>
  );
}

function PairDetail({
  pair: { left, right, same, differing },
  otherName,
}: {
  pair: CallPair;
  otherName: string;
}): ReactNode {
  const index = useContext(StepsContext).steps.findIndex(({ event }) => event.seq === left?.seq);
  const call = left ?? right;
  let sentence = same
    ? 'Both make this call.'
    : `It ends as ${left?.outcome ?? ''} here, and ${right?.outcome ? `as ${right.outcome}` : 'should succeed'} there.`;
  if (!left || !right)
    sentence = `Only ${left ? 'this episode' : otherName.replace(/^The/, 'the')} makes this call here.`;
  else if (differing.length > 0) sentence = 'The arguments differ.';
  const fields = differing.map((column) => ({
    column,
    before: own(left?.args, column),
    after: own(right?.args, column),
  }));
  return (
    <>
      <p>
        <strong>{call?.tool}</strong>
        {left && (
          <>
            {' '}
            at <StepLink index={index} />
          </>
        )}
        . {sentence}
      </p>
      {fields.length > 0 ? (
        <FieldDiffTable fields={fields} sides={['This episode', otherName]} />
      ) : (
        <LinkedJson value={call?.args ?? null} />
      )}
    </>
  );
}
