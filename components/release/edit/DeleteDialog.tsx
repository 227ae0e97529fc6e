import type { ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Dialog } from '@/components/ui/Overlay';
import { Card } from '@/components/ui/Page';
import type { References } from '@/lib/core/edit/references';
import { counted } from '@/lib/core/words';
import { act } from '@/lib/state/changes';
import { toast } from '@/lib/state/notices';
import { useAnswer } from '@/lib/state/use-answer';
import { useJob } from '@/lib/state/use-job';
import { targetView } from '@/lib/state/views';
import { Answered } from '../Answered';
import { ImpactPanel } from '../impact/ImpactPanel';
import type { ItemDialogProps } from './IdDialog';
import { ReferenceList } from './ReferenceList';

export function DeleteDialog({ address, onClose }: ItemDialogProps): ReactNode {
  const { subject, id } = address;
  const references = useAnswer('referencesTo', address);
  const change = useAnswer('deleteItem', address).data;
  const job = useJob();
  const remove = (): void =>
    job.run('Deleting', async () => {
      const moved = { from: targetView({ kind: subject, id }) };
      await act('deleteItem', address, { label: `Delete ${id}`, moved });
      onClose();
      toast(`Deleted ${id} in the draft`);
    });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button
        variant="primary"
        disabled={references.loading || job.progress !== null}
        onClick={remove}
      >
        Delete
      </Button>
    </>
  );
  return (
    <Dialog wide title={`Delete ${id}?`} onClose={onClose} actions={actions}>
      <Answered answer={references}>{(found) => <WhatStays id={id} {...found} />}</Answered>
      {change && <ImpactPanel change={change} />}
      {job.error !== null && <Notice tone="danger">{job.error}</Notice>}
    </Dialog>
  );
}

function WhatStays({ id, groups, namesakes }: References & { id: string }): ReactNode {
  const count = groups.reduce((total, group) => total + group.count, 0);
  if (namesakes > 0) return <p className="soft">Another has the same id, and stays.</p>;
  if (count === 0) return <p className="soft">Nothing refers to it.</p>;
  return (
    <section className="stack" aria-label="What still refers to it">
      <Notice tone="warn">
        {counted(count, 'line still refers', 'lines still refer')} to {id}, and will point at
        nothing.
      </Notice>
      <Card>
        <ReferenceList groups={groups} closed={groups.length > 1} />
      </Card>
    </section>
  );
}
