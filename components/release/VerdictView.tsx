import { useMemo, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import { Card } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import { JsonTree, type RenderLeaf } from '@/components/values/JsonTree';
import { groupBy } from '@/lib/core/collections';
import type { Json } from '@/lib/core/format/json';
import { keyLabel } from '@/lib/core/format/values';
import {
  disagrees,
  type Difference,
  type DifferenceKind,
  type Grade,
} from '@/lib/core/grading/grade';
import type { Step } from '@/lib/core/inspect/timeline';
import { counted } from '@/lib/core/words';
import { useIdLinks } from './linked-values';
import { IdLink, RecordLink } from './links';
import styles from './VerdictView.module.css';

const SHOWN = 50;
const KIND_WORDS: Record<DifferenceKind, string> = {
  missing: 'missing',
  extra: 'not asked for',
  wrong_value: 'wrong value',
  order_only: 'wrong order',
  outcome: 'wrong outcome',
  forbidden: 'forbidden',
};

interface VerdictViewProps {
  grade: Grade;
  steps: readonly Step[];
  onSeek: (index: number) => void;
}

function headline({ passed, differences, method }: Grade): string {
  if (passed) {
    return method === 'calls'
      ? 'The agent made the same writes as the reference.'
      : 'Every expected change holds, and nothing else changed.';
  }
  const counts = [...groupBy(differences, ({ kind }) => kind)].map(([kind, { length }]) =>
    kind.startsWith('wrong') ? counted(length, KIND_WORDS[kind]) : `${length} ${KIND_WORDS[kind]}`,
  );
  return `${counts.join(', ')}.`;
}

/** A grade, with each difference tied to the step that made it. */
export function VerdictView({ grade, steps, onSeek }: VerdictViewProps): ReactNode {
  const { passed, differences, method } = grade;
  const values = useMemo(
    () =>
      differences.slice(0, SHOWN).map(({ column, start, expected, actual }) => ({
        [column ?? '']: [start, expected, actual],
      })),
    [differences],
  );
  const renderLeaf = useIdLinks(values);
  if (passed === null) return <Notice>It cannot be graded. {grade.reason}</Notice>;

  const hasStart = method === 'state';
  const headings = ['Difference', ...(hasStart ? ['Start'] : []), 'Expected', 'Actual', 'Made by'];
  return (
    <div className="stack">
      <Notice tone={passed ? 'ok' : 'danger'}>
        <strong>{passed ? 'Passed.' : 'Failed:'}</strong> {headline(grade)}
      </Notice>
      {method === 'calls' && (
        <p className="soft">
          <Badge>graded by calls</Badge> The task has no contracts or expected state, so the agent’s
          successful writes are held against the reference’s, in any order.
        </p>
      )}
      {disagrees(grade) && (
        <Notice tone="warn">
          This disagrees with the environment’s own{' '}
          {grade.db_match === undefined ? 'verdict' : 'database check (db_match)'}, which{' '}
          {passed ? 'failed' : 'passed'} it.
          {method === 'calls' &&
            ' Different calls can leave the same state, and the same calls a different one.'}
        </Notice>
      )}
      {grade.db_match === true && grade.recorded === false && (
        <Notice>
          The environment’s database check passed, so it failed the episode on something else, such
          as what the agent said.
        </Notice>
      )}
      {differences.length > 0 && (
        <Card className={styles.differences}>
          <Capped items={differences} limit={SHOWN}>
            {(shown) => (
              <Table label="Differences" headings={headings} loose>
                {shown.map((difference, index) => (
                  <tr key={index}>
                    <td>
                      <Subject difference={difference} />
                    </td>
                    {hasStart && (
                      <Side
                        difference={difference}
                        value={difference.start}
                        renderLeaf={renderLeaf}
                      />
                    )}
                    <Side
                      difference={difference}
                      value={difference.expected}
                      renderLeaf={renderLeaf}
                    />
                    <Side
                      difference={difference}
                      value={difference.actual}
                      renderLeaf={renderLeaf}
                    />
                    <td>
                      <MadeBy seq={difference.seq} steps={steps} onSeek={onSeek} />
                    </td>
                  </tr>
                ))}
              </Table>
            )}
          </Capped>
        </Card>
      )}
    </div>
  );
}

function Subject({
  difference: { kind, table, key, column, tool, start },
}: {
  difference: Difference;
}): ReactNode {
  const isNewRow = column === null && start === null && tool === undefined;
  return (
    <div className={styles.subject}>
      <span className="row wrap">
        <Badge tone={kind === 'order_only' ? 'warn' : 'danger'}>{KIND_WORDS[kind]}</Badge>
        {column !== null && <strong>{column}</strong>}
      </span>
      {tool !== undefined && <IdLink kind="tool" id={tool} />}
      {table !== null && (
        <span className="soft">
          {table} /{' '}
          {key === null ? (
            'a new row'
          ) : isNewRow ? (
            keyLabel(key)
          ) : (
            <RecordLink record={{ table, key }} />
          )}
        </span>
      )}
    </div>
  );
}

function Side({
  difference: { column, kind },
  value,
  renderLeaf,
}: {
  difference: Difference;
  value: Json;
  renderLeaf: RenderLeaf;
}): ReactNode {
  // For a whole row or call, null means that there is none.
  if (value === null && (column === null || kind === 'outcome'))
    return <td className="faint">–</td>;
  return (
    <td>
      <JsonTree value={value} field={column ?? ''} renderLeaf={renderLeaf} />
    </td>
  );
}

function MadeBy({
  seq,
  steps,
  onSeek,
}: Omit<VerdictViewProps, 'grade'> & { seq: number | null }): ReactNode {
  const index = steps.findIndex(({ event }) => event.seq === seq);
  const event = steps[index]?.event;
  if (!event) return <span className="faint number">no step</span>;
  return (
    <button type="button" className={styles.step} onClick={() => onSeek(index)}>
      {event.type === 'scheduled' ? `${event.actor}, before step` : 'Step'} {event.step}
    </button>
  );
}
