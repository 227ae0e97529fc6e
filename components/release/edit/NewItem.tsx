import { Plus } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import type { Subject } from '@/lib/core/draft/draft';
import { nextId } from '@/lib/core/edit/subjects';
import { act } from '@/lib/state/changes';
import { useCommands } from '@/lib/state/commands';
import { markPage, navigate } from '@/lib/state/router';
import { targetView } from '@/lib/state/views';
import { IdDialog, type ItemDialogProps } from './IdDialog';

const STARTS: Record<Subject, { id: string; about: string }> = {
  task: {
    id: 'TASK-0001',
    about: 'It starts empty. To build on another task, duplicate that one instead.',
  },
  policy: {
    id: 'POL-01',
    about: 'It starts without rules, and applies to the tasks that list it.',
  },
  tool: { id: 'new_tool', about: 'It starts as a contract that reads one row.' },
};

/** Adds a task, a policy or a tool to the draft, and opens its editor. */
export function NewItemButton({
  subject,
  labelled,
}: {
  subject: Subject;
  labelled?: boolean;
}): ReactNode {
  const [isAsking, setAsking] = useState(false);
  const title = `New ${subject}`;
  useCommands([{ title, keys: ['n'], run: () => setAsking(true) }]);
  const suggest = (taken: readonly string[]): string => {
    const first = STARTS[subject].id;
    const last = taken.at(-1) ?? '';
    if (/\d$/.test(last)) return nextId(last, taken);
    return taken.includes(first) ? nextId(first, taken) : first;
  };
  const create = async (id: string): Promise<void> => {
    const view = targetView({ kind: subject, id });
    const isStillHere = markPage();
    await act('createItem', { subject, id }, { label: `Add ${id}`, moved: { to: view } });
    if (isStillHere()) navigate({ ...view, params: { edit: '1' } });
  };
  return (
    <>
      <Button
        icon={Plus}
        variant={labelled ? 'primary' : 'default'}
        label={labelled ? undefined : title}
        onClick={() => setAsking(true)}
      >
        {labelled && title}
      </Button>
      {isAsking && (
        <IdDialog
          title={title}
          action="Create"
          subject={subject}
          suggest={suggest}
          onSubmit={create}
          onClose={() => setAsking(false)}
        >
          {() => <p className="soft">{STARTS[subject].about}</p>}
        </IdDialog>
      )}
    </>
  );
}

export function DuplicateDialog({ address, onClose }: ItemDialogProps): ReactNode {
  const { subject, id } = address;
  const duplicate = async (to: string): Promise<void> => {
    const view = targetView({ kind: subject, id: to });
    const isStillHere = markPage();
    await act(
      'duplicateItem',
      { ...address, to },
      { label: `Duplicate ${id} as ${to}`, moved: { to: view } },
    );
    if (isStillHere()) navigate({ ...view, params: { edit: '1' } });
  };
  return (
    <IdDialog
      title={`Duplicate ${id}`}
      action="Duplicate"
      subject={subject}
      suggest={(taken) => nextId(id, taken)}
      onSubmit={duplicate}
      onClose={onClose}
    >
      {() => <p className="soft">The copy opens in the editor. Nothing refers to it yet.</p>}
    </IdDialog>
  );
}
