import { Copy, Pencil, TextCursorInput, Trash2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Menu } from '@/components/ui/Menu';
import { Confirm } from '@/components/ui/Overlay';
import type { ChangeItem } from '@/lib/core/edit/changes/change';
import type { ItemAddress } from '@/lib/core/edit/subjects';
import { revert, useChanges } from '@/lib/state/changes';
import { useCommands } from '@/lib/state/commands';
import { reportFailure } from '@/lib/state/draft';
import { useUnsavedItems } from '@/lib/state/use-unsaved-text';
import { showItem } from './show-item';
import { DeleteDialog } from './DeleteDialog';
import { DuplicateDialog } from './NewItem';
import { RenameDialog } from './RenameDialog';

const MORE = [
  { dialog: 'rename', title: 'Rename', icon: TextCursorInput, key: 'r' },
  { dialog: 'duplicate', title: 'Duplicate', icon: Copy, key: 'd' },
  { dialog: 'delete', title: 'Delete', icon: Trash2, key: 'Delete' },
] as const;

interface ItemActionsProps extends ItemAddress {
  /** Names the item among unsaved texts. */
  unsavedAs: string;
}

/** Edit, revert, rename, duplicate and delete, for the page of a task, a policy or a tool. */
export function ItemActions({ subject, id, nth = 0, unsavedAs }: ItemActionsProps): ReactNode {
  const address = { subject, id, nth };
  const [dialog, setDialog] = useState<(typeof MORE)[number]['dialog'] | 'revert'>();
  const close = (): void => setDialog(undefined);
  const hasUnsaved = useUnsavedItems().some((item) => item.subject === unsavedAs);
  const change = useChanges()?.find(
    ({ state, address: at }) =>
      state !== 'renamed' && at?.subject === subject && at.id === id && at.nth === nth,
  );
  const items = MORE.map((item) => ({
    ...item,
    hint: item.key.slice(0, 3),
    run: () => setDialog(item.dialog),
  }));
  useCommands([
    { title: 'Edit', keys: ['e'], run: () => showItem(id, true) },
    ...items.map(({ title, key, run }) => ({
      title: `${title} this ${subject}`,
      keys: [key],
      run,
    })),
  ]);

  return (
    <>
      {change && (
        <Button variant="quiet" icon={Undo2} onClick={() => setDialog('revert')}>
          Revert
        </Button>
      )}
      <Button icon={Pencil} onClick={() => showItem(id, true)}>
        {hasUnsaved ? 'Resume editing' : 'Edit'}
      </Button>
      <Menu label="More actions" items={items} />
      {dialog === 'revert' && change && <RevertDialog change={change} onClose={close} />}
      {dialog === 'rename' && <RenameDialog address={address} onClose={close} />}
      {dialog === 'duplicate' && <DuplicateDialog address={address} onClose={close} />}
      {dialog === 'delete' && <DeleteDialog address={address} onClose={close} />}
    </>
  );
}

function RevertDialog({ change, onClose }: { change: ChangeItem; onClose: () => void }): ReactNode {
  return (
    <Confirm
      title={`Revert ${change.name}?`}
      action="Revert"
      onClose={onClose}
      onConfirm={() => void revert(change).catch(reportFailure)}
    >
      <p>
        {change.state === 'added'
          ? 'Only the draft has it, so it is removed.'
          : 'It goes back to how it was when the release was opened, and your edit is discarded.'}
      </p>
    </Confirm>
  );
}
