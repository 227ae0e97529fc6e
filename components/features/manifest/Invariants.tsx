import { Check, Pencil, Play, Plus, Scale, Trash2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { EditedBadge } from '@/components/release/badges';
import { InvariantDialog } from '@/components/release/edit/InvariantDialog';
import { FindingsAbout } from '@/components/release/findings/FindingNotices';
import { Badge } from '@/components/ui/Badge';
import { Button, LinkButton } from '@/components/ui/Button';
import { CodeBlock } from '@/components/ui/CodeBlock';
import { EmptyState } from '@/components/ui/Feedback';
import { Card, PageBody } from '@/components/ui/Page';
import type { Invariant } from '@/lib/core/format/manifest';
import { act, useChanges } from '@/lib/state/changes';
import { useChecks } from '@/lib/state/checks';
import { useCommands } from '@/lib/state/commands';
import { reportFailure } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { useSummary } from '@/lib/state/release-context';
import { useHref } from '@/lib/state/router';

export function Invariants(): ReactNode {
  const { invariants } = useSummary();
  const [edited, setEdited] = useState<Partial<Invariant>>();
  useCommands([{ title: 'New invariant', keys: ['n'], run: () => setEdited({}) }]);
  const add = (
    <Button
      icon={Plus}
      variant={invariants.length === 0 ? 'primary' : 'default'}
      onClick={() => setEdited({})}
    >
      New invariant
    </Button>
  );
  return (
    <>
      {invariants.length === 0 ? (
        <EmptyState icon={Scale} title="This release has no invariants" actions={add}>
          An invariant is a query for the rows that break a rule, such as a ledger that does not
          balance. It is checked in every snapshot.
        </EmptyState>
      ) : (
        <PageBody narrow>
          <div className="row">
            <p className="soft grow">
              Each selects the rows that break a rule, and is checked in every snapshot.
            </p>
            {add}
          </div>
          <div className="stack">
            {invariants.map((invariant, index) => (
              <InvariantCard
                key={index}
                invariant={invariant}
                onEdit={() => setEdited(invariant)}
              />
            ))}
          </div>
        </PageBody>
      )}
      {edited && <InvariantDialog start={edited} onClose={() => setEdited(undefined)} />}
    </>
  );
}

function InvariantCard({
  invariant,
  onEdit,
}: {
  invariant: Invariant;
  onEdit: () => void;
}): ReactNode {
  const { id, description, sql } = invariant;
  const href = useHref();
  const isEdited = useChanges()?.some(({ kind, name }) => kind === 'invariant' && name === id);
  const remove = (): Promise<void> =>
    act(
      'editInvariant',
      { replacing: id, invariant: null },
      { label: `Delete the invariant ${id}` },
    )
      .then(() => toast(`Deleted ${id} in the draft. Undo brings it back.`))
      .catch(reportFailure);
  const head = (
    <>
      <strong className="truncate">{id}</strong>
      <span className="row grow">
        <Holds id={id} />
        {isEdited && <EditedBadge />}
      </span>
      <LinkButton
        variant="quiet"
        icon={Play}
        label={`Run ${id} in the SQL console`}
        href={href({ screen: 'sql', params: { sql } })}
      />
      <Button variant="quiet" icon={Pencil} label={`Edit ${id}`} onClick={onEdit} />
      <Button variant="quiet" icon={Trash2} label={`Delete ${id}`} onClick={() => void remove()} />
    </>
  );
  return (
    <Card role="group" aria-label={id} head={head} padded>
      <FindingsAbout kind="invariant" subject={id} />
      {description && <p className="prose">{description}</p>}
      <CodeBlock>{sql}</CodeBlock>
    </Card>
  );
}

function Holds({ id }: { id: string }): ReactNode {
  const { data, loading } = useChecks();
  if (loading || !data) return null;
  if (data.findings.some(({ code, subject }) => code === 'table.invariant' && subject === id))
    return null;
  const unchecked = data.unchecked.find(
    ({ code, subject = id }) => code === 'table.invariant' && subject === id,
  );
  return unchecked ? (
    <Badge title={unchecked.reason}>not checked</Badge>
  ) : (
    <Badge tone="ok" icon={Check}>
      holds
    </Badge>
  );
}
