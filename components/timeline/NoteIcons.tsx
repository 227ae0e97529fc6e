import { MessageSquareText, NotebookPen } from 'lucide-react';
import type { ReactNode } from 'react';

/** What to say of the reviewer's notes and of the handoff notes at one event. */
export interface NotesAt {
  review: string;
  handoff: string;
}

/** Each kind of note has the icon that it has everywhere else. */
export function NoteIcons({
  notes: { review, handoff },
  className,
}: {
  notes: NotesAt;
  className?: string | undefined;
}): ReactNode {
  return (
    <>
      {handoff && <NotebookPen className={className} role="img" aria-label={handoff} />}
      {review && <MessageSquareText className={className} role="img" aria-label={review} />}
    </>
  );
}
