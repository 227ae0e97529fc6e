import { useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Confirm } from '@/components/ui/Overlay';
import { useDropUnsaved, useUnsavedItems } from '@/lib/state/use-unsaved-text';
import { IdLink } from '../links';

export function UnsavedNotice(): ReactNode {
  const unsaved = useUnsavedItems();
  const drop = useDropUnsaved();
  const [isAsking, setAsking] = useState(false);
  if (unsaved.length === 0) return null;
  return (
    <Notice tone="warn" actions={<Button onClick={() => setAsking(true)}>Discard</Button>}>
      You have typed changes that are not saved to the draft, and so are not exported:{' '}
      <span className="row wrap">
        {unsaved.map(({ subject, kind, id }) => (
          <IdLink key={subject} kind={kind} id={id} />
        ))}
      </span>
      {isAsking && (
        <Confirm
          title="Discard what you typed?"
          action="Discard"
          onConfirm={() => unsaved.forEach(({ subject }) => drop(subject))}
          onClose={() => setAsking(false)}
        >
          <p>What is saved to the draft stays. This cannot be undone.</p>
        </Confirm>
      )}
    </Notice>
  );
}
