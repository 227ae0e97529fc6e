import type { ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import { Card } from '@/components/ui/Page';
import { renamedPolicy } from '@/lib/core/edit/policy-text';
import type { References } from '@/lib/core/edit/references';
import type { ItemAddress } from '@/lib/core/edit/subjects';
import { counted } from '@/lib/core/words';
import { act } from '@/lib/state/changes';
import { toast } from '@/lib/state/notices';
import { useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { targetView } from '@/lib/state/views';
import { Answered } from '../Answered';
import { IdLink } from '../links';
import { IdDialog, type ItemDialogProps } from './IdDialog';
import { ReferenceList, Swap } from './ReferenceList';

const PROSE_SHOWN = 8;

export function RenameDialog({ address, onClose }: ItemDialogProps): ReactNode {
  const { subject, id } = address;
  const references = useAnswer('referencesTo', address);
  const rename = async (to: string): Promise<void> => {
    const moved = {
      from: targetView({ kind: subject, id }),
      to: targetView({ kind: subject, id: to }),
    };
    await act('renameItem', { ...address, to }, { label: `Rename ${id} to ${to}`, moved });
    toast(`Renamed ${id} to ${to}`);
  };
  return (
    <IdDialog
      title={`Rename ${id}`}
      action="Rename"
      subject={subject}
      current={id}
      suggest={() => id}
      isWaiting={references.loading}
      onSubmit={rename}
      onClose={onClose}
    >
      {(to) => (
        <Answered answer={references}>
          {(found) => <WhatChanges address={address} to={to} references={found} />}
        </Answered>
      )}
    </IdDialog>
  );
}

interface WhatChangesProps {
  address: ItemAddress;
  to: string | undefined;
  references: References;
}

function WhatChanges({ address: { subject, id }, to, references }: WhatChangesProps): ReactNode {
  const { groups, inProse, namesakes } = references;
  const policy = useSummary().policies.find((one) => subject === 'policy' && one.id === id);
  if (namesakes > 0) {
    return (
      <Notice>
        {counted(namesakes + 1, subject, subject === 'policy' ? 'policies' : undefined)} have this
        id. Only this one is renamed, and whatever refers to {id} stays as it is.
      </Notice>
    );
  }
  const count = groups.reduce((total, group) => total + group.count, 0);
  const path =
    policy && to !== undefined ? renamedPolicy(policy, new Map([[id, to]])).path : policy?.path;
  return (
    <section className="stack" aria-label="What changes">
      <p className="soft">
        {count === 0
          ? `Nothing else refers to ${id}.`
          : `${counted(count, 'line refers', 'lines refer')} to ${id}. In each, the id changes and nothing else does.`}
      </p>
      {groups.length > 0 && (
        <Card>
          <ReferenceList groups={groups} swap={to === undefined ? undefined : { from: id, to }} />
        </Card>
      )}
      {policy && path !== undefined && path !== policy.path && (
        <p className="soft">
          Its file moves: <Swap from={policy.path} to={path} />
        </p>
      )}
      {inProse.length > 0 && (
        <Notice tone="warn">
          A rename leaves wording alone, so {id} stays in the text of:
          <span className="row wrap">
            <Capped items={inProse} limit={PROSE_SHOWN}>
              {(shown) =>
                shown.map((other, index) => (
                  <IdLink key={index} kind={other.subject} id={other.id} />
                ))
              }
            </Capped>
          </span>
        </Notice>
      )}
    </section>
  );
}
