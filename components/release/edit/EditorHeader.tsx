import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { ConfirmButton } from '@/components/ui/Overlay';
import { NoticeBar, PageHeader } from '@/components/ui/Page';
import { taskLabel } from '@/lib/core/format/task';
import { useCommands } from '@/lib/state/commands';
import { reportFailure } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { markPage } from '@/lib/state/router';
import type { UnsavedText } from '@/lib/state/use-unsaved-text';
import { showItem } from './show-item';

interface EditorHeaderProps {
  id: string;
  unsaved: UnsavedText;
  isValid: boolean;
  /** The text has another id than the saved item. */
  isRenamed: boolean;
  /** Saves to the draft, and gives the item's id as it is afterwards. */
  onSave: () => Promise<string>;
}

export function EditorHeader({
  id,
  unsaved,
  isValid,
  isRenamed,
  onSave,
}: EditorHeaderProps): ReactNode {
  const [isSaving, setSaving] = useState(false);
  const canSave = isValid && unsaved.isDirty && !unsaved.isOvertaken && !isSaving;
  const save = (): void => {
    if (!canSave) return;
    setSaving(true);
    const isStillHere = markPage();
    unsaved
      .save(onSave)
      .then(({ stored: savedId, isDone }) => {
        toast(isDone ? 'Saved to the draft' : 'Saved, but for what you have typed since');
        if (isStillHere()) showItem(savedId, !isDone, true);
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
      {unsaved.isDirty ? (
        <ConfirmButton
          disabled={isSaving}
          question="Discard what you typed?"
          consequence={`${taskLabel(id)} stays as it was last saved. This cannot be undone.`}
          action="Discard"
          onConfirm={close}
        >
          Discard changes
        </ConfirmButton>
      ) : (
        <Button onClick={close}>Close</Button>
      )}
      <Button
        variant="primary"
        disabled={!canSave}
        title={isValid ? 'Ctrl+S' : 'Fix the problems first'}
        onClick={save}
      >
        Save to draft
      </Button>
    </>
  );
  return (
    <>
      <PageHeader title={`Edit ${taskLabel(id)}`} actions={actions}>
        {unsaved.isDirty && <Badge tone="warn">not saved</Badge>}
      </PageHeader>
      <NoticeBar>
        {unsaved.isOvertaken && !isSaving && (
          <Notice
            tone="warn"
            actions={
              <>
                <Button onClick={unsaved.reset}>Use the saved version</Button>
                <Button onClick={unsaved.insist}>Keep mine</Button>
              </>
            }
          >
            This was changed in the draft after you began typing here. Saving this text would undo
            that change.
          </Notice>
        )}
        {isRenamed && (
          <Notice tone="warn">
            You are changing its id here, so whatever refers to {id} keeps the old one. To change
            those too, use Rename on its page.
          </Notice>
        )}
      </NoticeBar>
    </>
  );
}
