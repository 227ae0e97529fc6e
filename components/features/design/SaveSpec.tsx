import { Check, Download, Save } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Input } from '@/components/ui/Field';
import { Dialog } from '@/components/ui/Overlay';
import { messageOf } from '@/lib/core/errors';
import { SPEC_PATH } from '@/lib/core/format/spec';
import { useCommands } from '@/lib/state/commands';
import { download } from '@/lib/state/files';
import { useSavedSpecs } from '@/lib/state/saved-specs';
import { saveWorkingSpec, type WorkingSpec } from '@/lib/state/working-spec';

/** It says "Saved" only of a text that has been read back from storage. */
export function SaveState({
  working: { text, base, savedAs },
}: {
  working: WorkingSpec;
}): ReactNode {
  const saved = useSavedSpecs()?.find(({ name }) => name === savedAs);
  return (
    <>
      {saved && <span className="soft truncate">{saved.name}</span>}
      {saved?.text === text ? (
        <Badge tone="ok" icon={Check}>
          Saved
        </Badge>
      ) : (
        text !== base && <Badge>Edited</Badge>
      )}
    </>
  );
}

interface SaveSpecProps {
  working: WorkingSpec;
  suggestedName: string;
}

export function SaveSpec(props: SaveSpecProps): ReactNode {
  const [isNaming, setNaming] = useState(false);
  const downloadSpec = (): void => download(SPEC_PATH, [props.working.text]);
  useCommands([
    { title: 'Save the spec', keys: ['mod+s'], run: () => setNaming(true) },
    { title: 'Download the spec', run: downloadSpec },
  ]);
  return (
    <>
      <Button icon={Save} onClick={() => setNaming(true)}>
        Save
      </Button>
      <Button icon={Download} onClick={downloadSpec}>
        Download
      </Button>
      {isNaming && <NameDialog {...props} onClose={() => setNaming(false)} />}
    </>
  );
}

function NameDialog({
  working,
  suggestedName,
  onClose,
}: SaveSpecProps & { onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState(working.savedAs ?? suggestedName);
  const [error, setError] = useState<string>();
  const name = typed.trim();
  const existing = useSavedSpecs()?.find((spec) => spec.name === name);
  const replacesAnother =
    existing !== undefined && (name !== working.savedAs || existing.text !== working.base);
  const save = (): void => {
    if (name === '') return;
    saveWorkingSpec(name, existing?.text ?? null).then(onClose, (failure: unknown) =>
      setError(messageOf(failure)),
    );
  };
  const actions = (
    <>
      <Button onClick={onClose}>Cancel</Button>
      <Button variant="primary" disabled={name === ''} onClick={save}>
        {replacesAnother ? 'Replace it' : 'Save it'}
      </Button>
    </>
  );
  return (
    <Dialog title="Save the spec in this browser" onClose={onClose} actions={actions}>
      <label className="stack">
        Save as
        <Input
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={({ key }) => key === 'Enter' && !replacesAnother && save()}
        />
      </label>
      {replacesAnother && <Notice tone="warn">Another spec is saved under this name.</Notice>}
      {error !== undefined && <Notice tone="danger">{error}</Notice>}
    </Dialog>
  );
}
