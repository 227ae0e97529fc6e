import { Check, CircleAlert, ShieldOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { IdLink, IdLinks } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Card, Section } from '@/components/ui/Page';
import type { Disagreement } from '@/lib/core/edit/policy-use';
import { valueText } from '@/lib/core/format/values';
import { counted } from '@/lib/core/words';
import { useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import styles from './Policies.module.css';

/** The rules on which a policy and others disagree, in the tasks that list them together. */
export function PolicyConflicts({ id }: { id: string }): ReactNode {
  const found = useAnswer('policyDisagreements', { id }).data;
  if (!found) return null;
  const settled = found.filter(({ isSettled }) => isSettled).length;
  const note =
    settled === 0
      ? found.length
      : `${found.length}, ${settled === found.length ? 'settled' : `of which ${settled} settled`}`;
  return (
    <Section title="Conflicts" note={note}>
      {found.length === 0 && (
        <p className="faint">
          No task lists it beside a policy that gives one of its rules another value.
        </p>
      )}
      {found.map((disagreement, index) => (
        <DisagreementCard key={index} {...disagreement} />
      ))}
    </Section>
  );
}

function DisagreementCard(disagreement: Disagreement): ReactNode {
  const { rule, values, winner, isSettled, tasks } = disagreement;
  const head = (
    <>
      <code className="truncate grow">{rule}</code>
      <Standing {...disagreement} />
    </>
  );
  return (
    <Card role="group" aria-label={rule} head={head} padded>
      <dl className={styles.values}>
        {values.map(({ policy, value }, index) => (
          <div key={index}>
            <dt className="truncate">
              <IdLink kind="policy" id={policy} />
            </dt>
            <dd>
              <code className="prose">{valueText(value)}</code>{' '}
              {policy === winner && (
                <span className="faint">
                  {isSettled ? 'applies' : 'applies only because it is listed last'}
                </span>
              )}
            </dd>
          </div>
        ))}
        <div>
          <dt className="faint">In {counted(tasks.length, 'task')}</dt>
          <dd>
            <IdLinks kind="task" ids={tasks} />
          </dd>
        </div>
      </dl>
    </Card>
  );
}

function Standing({ isSettled, tasks }: Disagreement): ReactNode {
  const waivers = useSummary().waivers.filter(({ code }) => code === 'policy.conflict');
  if (isSettled) {
    return (
      <Badge tone="ok" icon={Check}>
        settled by an override
      </Badge>
    );
  }
  const waived = new Set(waivers.map(({ subject }) => subject));
  const open = tasks.filter((task) => !waived.has(task)).length;
  return open === 0 ? (
    <Badge icon={ShieldOff}>waived</Badge>
  ) : (
    <Badge tone="danger" icon={CircleAlert}>
      open in {counted(open, 'task')}
    </Badge>
  );
}
