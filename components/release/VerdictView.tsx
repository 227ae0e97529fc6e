import { Fragment, useContext, useMemo, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import { Card } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import { groupBy } from '@/lib/core/collections';
import { stringifyJson } from '@/lib/core/format/json';
import { keyLabel } from '@/lib/core/format/values';
import {
  disagrees,
  type Difference,
  type DifferenceKind,
  type Grade,
} from '@/lib/core/grading/grade';
import { counted } from '@/lib/core/words';
import { useIdLinks } from './linked-values';
import { IdLink, RecordLink } from './links';
import { StepLink, StepsContext } from './StepLink';
import { Sides } from './VerdictSides';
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
export function VerdictView({ grade }: { grade: Grade }): ReactNode {
  const { passed, differences, method } = grade;
  const values = useMemo(
    () =>
      differences.slice(0, SHOWN).map(({ column, start, expected, actual }) => ({
        [column ?? '']: [start, expected, actual],
      })),
    [differences],
  );
  const { steps } = useContext(StepsContext);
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
                  <Fragment key={index}>
                    {subjectId(difference) !== subjectId(shown[index - 1]) && (
                      <tr className={styles.subject}>
                        <td colSpan={headings.length}>
                          <Subject difference={difference} />
                        </td>
                      </tr>
                    )}
                    <tr>
                      <td>
                        <span className="row wrap">
                          {difference.column}{' '}
                          <Badge tone={difference.kind === 'order_only' ? 'warn' : 'danger'}>
                            {KIND_WORDS[difference.kind]}
                          </Badge>
                        </span>
                      </td>
                      <Sides difference={difference} hasStart={hasStart} renderLeaf={renderLeaf} />
                      <td>
                        <StepLink
                          index={steps.findIndex(({ event }) => event.seq === difference.seq)}
                        />
                      </td>
                    </tr>
                  </Fragment>
                ))}
              </Table>
            )}
          </Capped>
        </Card>
      )}
    </div>
  );
}

function subjectId(difference: Difference | undefined): string | undefined {
  return difference && stringifyJson([difference.tool, difference.table, difference.key]);
}

function Subject({
  difference: { kind, table, key, column, tool, start },
}: {
  difference: Difference;
}): ReactNode {
  if (table === null && tool === undefined)
    return kind === 'outcome' ? 'The stated outcome' : 'A call';
  const neverExisted = kind === 'missing' && column === null && start === null;
  return (
    <span className="row wrap">
      {tool !== undefined && <IdLink kind="tool" id={tool} />}
      {table !== null && (
        <span className="faint">
          {table} /{' '}
          {key === null ? (
            'a new row'
          ) : neverExisted ? (
            keyLabel(key)
          ) : (
            <RecordLink record={{ table, key }} />
          )}
        </span>
      )}
    </span>
  );
}
