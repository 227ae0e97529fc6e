import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { CodeBlock } from '@/components/ui/CodeBlock';
import { Notice } from '@/components/ui/Feedback';
import { Input } from '@/components/ui/Field';
import { Dialog } from '@/components/ui/Overlay';
import { updateDraft } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { useRelease } from '@/lib/state/release-context';
import { ask } from '@/lib/state/use-answer';
import { useJob } from '@/lib/state/use-job';

export function InvariantDialog({ sql, onClose }: { sql: string; onClose: () => void }): ReactNode {
  const release = useRelease();
  const [id, setId] = useState('');
  const [description, setDescription] = useState('');
  const job = useJob();
  const keep = (): void =>
    job.run('Saving', async (controls) => {
      await updateDraft({
        put: [
          await ask(
            release,
            'invariantEdit',
            { id: id.trim(), description, sql: sql.trim() },
            controls,
          ),
        ],
      });
      toast(`Saved the invariant ${id.trim()} to the draft`);
      onClose();
    });
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" disabled={id.trim() === '' || job.progress !== null} onClick={keep}>
        Keep it
      </Button>
    </>
  );
  return (
    <Dialog title="Keep as an invariant" onClose={onClose} actions={actions}>
      <p className="soft">
        An invariant selects the rows that break a rule. It goes into the manifest, and is an error
        wherever it returns any.
      </p>
      <Input
        aria-label="Id"
        placeholder="An id, such as one-owner"
        value={id}
        onChange={({ target }) => setId(target.value)}
      />
      <Input
        aria-label="Description"
        placeholder="The rule, in a sentence"
        value={description}
        onChange={({ target }) => setDescription(target.value)}
      />
      <CodeBlock>{sql}</CodeBlock>
      {job.error !== null && <Notice tone="danger">{job.error}</Notice>}
    </Dialog>
  );
}
