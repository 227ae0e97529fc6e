import { useMemo, useState, type ReactNode } from 'react';
import { IdLink, IdLinks } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import { Segmented } from '@/components/ui/Field';
import { Card, PageBody, Section } from '@/components/ui/Page';
import { ShareBar } from '@/components/ui/ShareBar';
import { NumberCell, Table } from '@/components/ui/Table';
import { passRates, type Mean, type PassRate } from '@/lib/core/episodes/pass-rates';
import {
  failureGroups,
  ungradedGroups,
  type FailureGroup,
  type Verdict,
} from '@/lib/core/episodes/triage';
import { counted, formatCost, formatCount } from '@/lib/core/words';
import { useAnswer } from '@/lib/state/use-answer';
import styles from './Episodes.module.css';

const SHOWN = 10;
const GROUPINGS = [
  { value: 'agent', label: 'Agent' },
  { value: 'task', label: 'Task' },
  { value: 'tag', label: 'Tag' },
] as const;
type Grouping = (typeof GROUPINGS)[number]['value'];

export function Triage({ verdicts }: { verdicts: readonly Verdict[] }): ReactNode {
  const [by, setBy] = useState<Grouping>('agent');
  const tasks = useAnswer('listTasks', by === 'tag' ? { search: '' } : null).data;
  const byTask = useMemo(
    () => passRates(verdicts, ({ taskId }) => (taskId === null ? [] : [taskId])),
    [verdicts],
  );
  const rates = useMemo(() => {
    if (by === 'task') return byTask;
    if (by === 'agent') return passRates(verdicts, ({ agent }) => [agent ?? 'not named']);
    const tags = new Map(tasks?.map((task) => [task.id, task.tags]));
    return passRates(verdicts, ({ taskId }) => tags.get(taskId ?? '') ?? []);
  }, [by, byTask, verdicts, tasks]);
  const groups = useMemo(() => failureGroups(verdicts), [verdicts]);
  const neverPassed = byTask.filter(isNeverPassed);
  const disputed = verdicts.filter(({ why }) => why?.ungraded === 'disputed');
  const ungraded = useMemo(() => ungradedGroups(verdicts), [verdicts]);
  const failures = groups.reduce((total, { episodes }) => total + episodes.length, 0);

  return (
    <PageBody>
      <Section
        title="Pass rate"
        actions={<Segmented label="By" value={by} choices={GROUPINGS} onChange={setBy} />}
      >
        {rates.length === 0 ? (
          <p className="faint">
            {by === 'tag' && !tasks ? 'Reading the tags…' : `No episode has a ${by}.`}
          </p>
        ) : (
          <RateTable key={by} by={by} rates={rates} />
        )}
      </Section>
      {disputed.length > 0 && (
        <Notice tone="warn">
          <strong>These rates are not the environment’s own.</strong> They leave out{' '}
          {counted(disputed.length, 'episode')} on which grading by calls disagrees with it. It
          recorded {formatCount(disputed.filter(({ recorded }) => recorded).length)} of those as
          passed.
        </Notice>
      )}
      {neverPassed.length > 0 && (
        <Notice tone="warn">
          <strong>Every agent fails {counted(neverPassed.length, 'task')}.</strong>{' '}
          {neverPassed.some(({ judged }) => judged > 1)
            ? 'The task may be at fault.'
            : 'Each was run only once, so that says little yet.'}
          <IdLinks kind="task" ids={neverPassed.map(({ name }) => name)} />
        </Notice>
      )}
      {groups.length > 0 && (
        <Section
          title="Failures, by what went wrong"
          note={`${counted(failures, 'episode')} in ${counted(groups.length, 'group')}`}
        >
          <Capped items={groups} limit={SHOWN * 2}>
            {(shown) => shown.map((group) => <Failures key={group.episodes[0]} group={group} />)}
          </Capped>
        </Section>
      )}
      {ungraded.length > 0 && (
        <Section
          title="Ungraded, by reason"
          note={`${counted(verdicts.filter(({ why }) => why).length, 'episode')}, in no rate or mean`}
        >
          <Capped items={ungraded} limit={SHOWN}>
            {(shown) =>
              shown.map(({ reason, episodes }) => (
                <Card key={reason} role="group" aria-label={reason} className={styles.failures}>
                  <strong className="number">{formatCount(episodes.length)}</strong>
                  <div className="stack">
                    <span>{reason}</span>
                    <IdLinks kind="episode" ids={episodes} />
                  </div>
                </Card>
              ))
            }
          </Capped>
        </Section>
      )}
    </PageBody>
  );
}

function isNeverPassed(rate: Pick<PassRate, 'passed' | 'judged' | 'ungradedPasses'>): boolean {
  return rate.judged > 0 && rate.passed + rate.ungradedPasses === 0;
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

function RateTable({ by, rates }: { by: Grouping; rates: PassRate[] }): ReactNode {
  const has = {
    ungraded: rates.some(({ ungraded }) => ungraded > 0),
    trials: rates.some(({ allTrials }) => allTrials),
    tokens: rates.some(({ tokens }) => tokens !== null),
    cost: rates.some(({ costUsd }) => costUsd !== null),
  };
  const headings = [
    GROUPINGS.find(({ value }) => value === by)?.label,
    '',
    'Rate#',
    'Passed#',
    has.ungraded && 'Ungraded#',
    has.trials && 'All trials pass#',
    has.tokens && 'Mean tokens#',
    has.cost && 'Mean cost#',
  ].filter((heading) => typeof heading === 'string');
  return (
    <Card>
      <Capped items={rates} limit={SHOWN}>
        {(shown) => (
          <Table label={`Pass rate by ${by}`} headings={headings}>
            {shown.map(
              ({ name, passed, judged, ungraded, ungradedPasses, allTrials, tokens, costUsd }) => (
                <tr key={name}>
                  <td>
                    {by === 'task' ? <IdLink kind="task" id={name} /> : name}{' '}
                    {by === 'task' && isNeverPassed({ passed, judged, ungradedPasses }) && (
                      <Badge tone="warn">every agent fails</Badge>
                    )}
                  </td>
                  <td className={styles.share}>
                    {judged > 0 && <ShareBar share={passed / judged} />}
                  </td>
                  <NumberCell>
                    {judged > 0 ? percent(passed / judged) : <span className="faint">no rate</span>}
                  </NumberCell>
                  <NumberCell>
                    {judged > 0 && `${formatCount(passed)} of ${formatCount(judged)}`}
                  </NumberCell>
                  {has.ungraded && (
                    <NumberCell>
                      {ungraded > 0 && formatCount(ungraded)}
                      {ungradedPasses > 0 && (
                        <div className="faint">
                          {formatCount(ungradedPasses)} recorded as passed
                        </div>
                      )}
                    </NumberCell>
                  )}
                  {has.trials && (
                    <NumberCell>
                      {allTrials && (
                        <span
                          title={`Over the ${counted(allTrials.tasks, 'task')} that one agent ran several times`}
                        >
                          <span className="faint">pass^{allTrials.k}</span>{' '}
                          {percent(allTrials.rate)}{' '}
                          <span className="faint">of {counted(allTrials.tasks, 'task')}</span>
                        </span>
                      )}
                    </NumberCell>
                  )}
                  {has.tokens && (
                    <MeanCell
                      mean={tokens}
                      of={judged}
                      format={(mean) => formatCount(Math.round(mean))}
                    />
                  )}
                  {has.cost && <MeanCell mean={costUsd} of={judged} format={formatCost} />}
                </tr>
              ),
            )}
          </Table>
        )}
      </Capped>
    </Card>
  );
}

interface MeanCellProps {
  mean: Mean | null;
  /** The runs that could have recorded a value. */
  of: number;
  format: (mean: number) => string;
}

function MeanCell({ mean, of, format }: MeanCellProps): ReactNode {
  return (
    <NumberCell>
      {mean && (
        <span
          title={`The mean of the ${counted(mean.runs, 'run that records', 'runs that record')} one`}
        >
          {format(mean.value)}{' '}
          <span className="faint">
            · {formatCount(mean.runs)} of {counted(of, 'run')}
          </span>
        </span>
      )}
    </NumberCell>
  );
}

function Failures({
  group: { differing, lastRefusal, episodes },
}: {
  group: FailureGroup;
}): ReactNode {
  return (
    <Card role="group" aria-label={differing.join(', ')} className={styles.failures}>
      <strong className="number">{formatCount(episodes.length)}</strong>
      <div className="stack">
        <div className="row wrap">
          {differing.map((name) => (
            <code key={name} className={styles.symptom}>
              {name}
            </code>
          ))}
          {differing.length === 0 && (
            <span className="soft">Recorded as failed, though grading finds no difference</span>
          )}
          {lastRefusal !== null && (
            <span className="soft">
              Last refused: <code>{lastRefusal}</code>
            </span>
          )}
        </div>
        <IdLinks kind="episode" ids={episodes} />
      </div>
    </Card>
  );
}
