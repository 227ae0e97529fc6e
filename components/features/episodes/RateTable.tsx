import type { ReactNode } from 'react';
import { IdLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Card } from '@/components/ui/Page';
import { ShareBar } from '@/components/ui/ShareBar';
import { NumberCell, Table } from '@/components/ui/Table';
import type { Mean, PassRate } from '@/lib/core/episodes/pass-rates';
import { counted, formatCost, formatCount } from '@/lib/core/words';
import styles from './Episodes.module.css';

const SHOWN = 10;
export const GROUPINGS = [
  { value: 'agent', label: 'Agent' },
  { value: 'task', label: 'Task' },
  { value: 'tag', label: 'Tag' },
] as const;
export type Grouping = (typeof GROUPINGS)[number]['value'];

export function isNeverPassed({ judged, passed }: PassRate): boolean {
  return judged > 0 && passed === 0;
}

function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function RateTable({ by, rates }: { by: Grouping; rates: PassRate[] }): ReactNode {
  const has = {
    interval: by !== 'task',
    ungraded: rates.some(({ ungraded }) => ungraded > 0),
    // An agent's whole curve is drawn below.
    trials: rates.some(({ allTrials, curve }) => allTrials && (by !== 'agent' || curve.length < 2)),
    tokens: rates.some(({ tokens }) => tokens !== null),
    cost: rates.some(({ costUsd }) => costUsd !== null),
  };
  const headings = [
    GROUPINGS.find(({ value }) => value === by)?.label,
    '',
    'Rate#',
    has.interval && '95% interval#',
    by === 'agent' && 'Std. error#',
    'Passed#',
    has.ungraded && 'Ungraded#',
    has.trials && 'All trials pass#',
    has.tokens && 'Mean tokens#',
    has.cost && 'Mean cost#',
  ].filter((heading) => typeof heading === 'string');
  const row = (rate: PassRate): ReactNode => {
    const { name, passed, judged, ungraded, estimate, allTrials, tokens, costUsd } = rate;
    return (
      <tr key={name}>
        <td>
          {by === 'task' ? <IdLink kind="task" id={name} /> : name}{' '}
          {by === 'task' && isNeverPassed(rate) && <Badge tone="warn">every agent fails</Badge>}
        </td>
        <td className={styles.share}>
          {estimate && (
            <ShareBar
              share={estimate.rate}
              interval={has.interval ? estimate.interval : undefined}
            />
          )}
        </td>
        <NumberCell>
          {estimate ? percent(estimate.rate) : <span className="faint">no rate</span>}
        </NumberCell>
        {has.interval && (
          <NumberCell>
            <span className="soft" title="Clustered by task">
              {estimate?.interval.map(percent).join('–')}
            </span>
          </NumberCell>
        )}
        {by === 'agent' && (
          <NumberCell>
            <span className="soft">{estimate?.standardError?.toFixed(3)}</span>
          </NumberCell>
        )}
        <NumberCell>{judged > 0 && `${formatCount(passed)} of ${formatCount(judged)}`}</NumberCell>
        {has.ungraded && <NumberCell>{ungraded > 0 && formatCount(ungraded)}</NumberCell>}
        {has.trials && (
          <NumberCell>
            {allTrials && (
              <span
                title={`Over the ${counted(allTrials.tasks, 'task')} that one agent ran several times`}
              >
                <span className="faint">pass^{allTrials.k}</span> {percent(allTrials.rate)}{' '}
                <span className="faint">of {counted(allTrials.tasks, 'task')}</span>
              </span>
            )}
          </NumberCell>
        )}
        {has.tokens && (
          <MeanCell mean={tokens} of={judged} format={(mean) => formatCount(Math.round(mean))} />
        )}
        {has.cost && <MeanCell mean={costUsd} of={judged} format={formatCost} />}
      </tr>
    );
  };
  return (
    <Card>
      <Capped items={rates} limit={SHOWN}>
        {(shown) => (
          <Table label={`Pass rate by ${by}`} headings={headings}>
            {shown.map(row)}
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
          {format(mean.value)}
          {mean.runs !== of && (
            <span className="faint">{` · ${formatCount(mean.runs)} of ${counted(of, 'run')}`}</span>
          )}
        </span>
      )}
    </NumberCell>
  );
}
