import { Plus, Trash2 } from 'lucide-react';
import { useRef, useState, type KeyboardEvent, type ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { Button } from '@/components/ui/Button';
import { TextArea } from '@/components/ui/Field';
import { unique } from '@/lib/core/collections';
import type { Note, Review } from '@/lib/core/episodes/review';
import { useCommands } from '@/lib/state/commands';
import { toast } from '@/lib/state/notices';
import { newNoteId } from '@/lib/state/reviews';
import styles from './ReviewBar.module.css';

interface StepNotesProps {
  notes: readonly Note[];
  /** What a new note starts from. */
  blank: Review;
  onSave: (note: Note) => void;
}

/** One step's notes, each saved as it is typed. */
export function StepNotes({ notes, blank, onSave }: StepNotesProps): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const [spare, setSpare] = useState(newNoteId);
  // The field in use stays, even while it is empty and so holds no note.
  const [inUse, setInUse] = useState<string>();
  const held = unique([...notes.map(({ note_id: id }) => id), inUse ?? []].flat()).sort();
  const ids = held.length > 0 ? held : [spare];

  const focusLast = (): void => {
    const field = [...(list.current?.querySelectorAll('textarea') ?? [])].at(-1);
    field?.focus();
    field?.setSelectionRange(field.value.length, field.value.length);
  };
  const add = (): void => {
    flushSync(() => setInUse(newNoteId()));
    focusLast();
  };
  const remove = (note: Note): void => {
    onSave({ ...note, note: '' });
    setSpare(newNoteId());
    toast('Deleted the note', 'ok', { action: { label: 'Undo', run: () => onSave(note) } });
  };
  useCommands([
    { title: 'Write a note on this step', keys: ['m'], run: focusLast },
    { title: 'Add another note to this step', keys: ['M'], run: add },
  ]);

  const fields = ids.map((id, index) => {
    const note = notes.find(({ note_id: other }) => other === id);
    const write = (text: string): void =>
      onSave({
        ...(note ?? { ...blank, note_id: id, noted_at: new Date().toISOString() }),
        note: text,
      });
    return (
      <div key={id} className={styles.note}>
        <TextArea
          rows={1}
          aria-label={index === 0 ? 'Note' : `Note ${index + 1}`}
          placeholder={index === 0 ? 'A note on this step (m)' : 'Another note on this step'}
          value={note?.note ?? ''}
          onChange={({ target }) => write(target.value)}
          onFocus={() => setInUse(id)}
          onBlur={() => setInUse((used) => (used === id ? undefined : used))}
          onKeyDown={leaveOnEnter}
        />
        {note && (
          <Button
            variant="quiet"
            icon={Trash2}
            label="Delete this note"
            // The second half of a double click would land on the next note.
            onClick={({ detail }) => detail < 2 && remove(note)}
          />
        )}
      </div>
    );
  });
  return (
    <>
      <div ref={list} className={styles.notes}>
        {fields}
      </div>
      {notes.length > 0 && (
        <Button variant="quiet" icon={Plus} label="Add another note" onClick={add} />
      )}
    </>
  );
}

/** Out of the field, letters are commands again. Shift+Enter begins a new line. */
function leaveOnEnter(event: KeyboardEvent<HTMLElement>): void {
  const { key, shiftKey, nativeEvent, currentTarget } = event;
  if (nativeEvent.isComposing || (key !== 'Escape' && (key !== 'Enter' || shiftKey))) return;
  event.preventDefault();
  currentTarget.closest('section')?.focus();
}
