import type { ReactNode } from 'react';
import { Notice } from '@/components/ui/Feedback';
import { useUnsavedItems } from '@/lib/state/use-unsaved-text';
import { IdLink } from '../links';

export function UnsavedNotice(): ReactNode {
  const unsaved = useUnsavedItems();
  if (unsaved.length === 0) return null;
  return (
    <Notice tone="warn">
      You have typed changes that are not saved to the draft, and so are not exported:{' '}
      <span className="row wrap">
        {unsaved.map(({ subject, kind, id }) => (
          <IdLink key={subject} kind={kind} id={id} />
        ))}
      </span>
    </Notice>
  );
}
