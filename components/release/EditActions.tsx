import { Pencil, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Confirm } from '@/components/ui/Overlay';
import { PageHeader } from '@/components/ui/Page';
import { taskLabel } from '@/lib/core/format/task';
import type { DraftEdit } from '@/lib/core/release/draft';
import { useCommands } from '@/lib/state/commands';
import { discardEdits, reportFailure } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { navigate, useRoute } from '@/lib/state/router';
import { useHasUnsavedText, type UnsavedText } from '@/lib/state/use-unsaved-text';

function showItem(id: string, editing: boolean, replace = false): void {
  const { screen, params } = useRoute.getState();
  navigate(
    { screen, path: [id], params: { q: params.q, edit: editing ? '1' : undefined } },
    { replace },
  );
}

export function RevertButton({ edits, name }: { edits: DraftEdit[]; name: string }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button variant="quiet" icon={Undo2} onClick={() => setAsking(true)}>
        Revert
      </Button>
      {isAsking && (
        <Confirm
          title={`Revert ${name}?`}
          action="Revert"
          onClose={() => setAsking(false)}
          onConfirm={() => void discardEdits(edits).catch(reportFailure)}
        >
          <p>It goes back to how it was when the release was opened, and your edit is discarded.</p>
        </Confirm>
      )}
    </>
  );
}

interface EditButtonsProps {
  id: string;
  /** Names the item among unsaved texts. */
  subject: string;
  /** The draft's edit of this item, if it has one. */
  edit: DraftEdit | undefined;
}

export function EditButtons({ id, subject, edit }: EditButtonsProps): ReactNode {
  const hasUnsaved = useHasUnsavedText(subject);
  useCommands([{ title: 'Edit', keys: ['e'], run: () => showItem(id, true) }]);
  return (
    <>
      {edit && <RevertButton edits={[edit]} name={id} />}
      <Button icon={Pencil} onClick={() => showItem(id, true)}>
        {hasUnsaved ? 'Resume editing' : 'Edit'}
      </Button>
    </>
  );
}

interface EditorHeaderProps {
  id: string;
  unsaved: UnsavedText;
  isValid: boolean;
  /** Saves to the draft, and gives the item's id as it is afterwards. */
  onSave: () => Promise<string>;
}

export function EditorHeader({ id, unsaved, isValid, onSave }: EditorHeaderProps): ReactNode {
  const [isSaving, setSaving] = useState(false);
  const canSave = isValid && unsaved.isDirty && !isSaving;
  const save = (): void => {
    if (!canSave) return;
    setSaving(true);
    onSave()
      .then((savedId) => {
        unsaved.reset();
        toast('Saved to the draft');
        showItem(savedId, false, true);
      })
      .catch(reportFailure)
      .finally(() => setSaving(false));
  };
  const close = (): void => {
    unsaved.reset();
    showItem(id, false, true);
  };
  useCommands([{ title: 'Save to the draft', keys: ['mod+s'], run: save }]);

  const actions = (
    <>
      <Button onClick={close}>{unsaved.isDirty ? 'Discard changes' : 'Close'}</Button>
      <Button
        variant="primary"
        disabled={!canSave}
        title={isValid ? 'Ctrl+S' : 'Mend the problems first'}
        onClick={save}
      >
        Save to draft
      </Button>
    </>
  );
  return (
    <PageHeader title={`Edit ${taskLabel(id)}`} actions={actions}>
      {unsaved.isDirty && <Badge tone="warn">not saved</Badge>}
    </PageHeader>
  );
}
