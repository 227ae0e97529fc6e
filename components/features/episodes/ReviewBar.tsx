import { MessageSquareText } from 'lucide-react';
import { useContext, useState, type ReactNode } from 'react';
import { StepLink, StepsContext } from '@/components/release/StepLink';
import { Button } from '@/components/ui/Button';
import { Segmented } from '@/components/ui/Field';
import { Popover } from '@/components/ui/Overlay';
import { FAULTS, type Fault } from '@/lib/core/episodes/cause';
import type { Note, Review } from '@/lib/core/episodes/review';
import { counted } from '@/lib/core/words';
import { useCommands } from '@/lib/state/commands';
import { reportFailure } from '@/lib/state/draft';
import { useRelease } from '@/lib/state/release-context';
import { saveReviews, useReviews } from '@/lib/state/reviews';
import styles from './ReviewBar.module.css';
import { StepNotes } from './StepNotes';

const CHOICES = FAULTS.map((fault, index) => ({
  value: fault,
  label: fault.replace(/^./, (first) => first.toUpperCase()),
  key: String(index + 1),
}));

export interface PlacedNote {
  note: Note;
  /** The step that shows it. */
  index: number;
}

interface ReviewBarProps {
  episodeId: string;
  /** The step on screen. */
  current: number;
  notes: readonly PlacedNote[];
}

export function ReviewBar({ episodeId, current, notes }: ReviewBarProps): ReactNode {
  const release = useRelease();
  const { mark } = useReviews().get(episodeId) ?? {};
  const { steps } = useContext(StepsContext);
  const blank: Review = {
    episode_id: episodeId,
    fault: null,
    note: '',
    seq: null,
    release_id: release.summary.id,
  };
  const save = (review: Review): void => void saveReviews(release, [review]).catch(reportFailure);
  const blame = (fault: Fault | ''): void =>
    save({ ...blank, ...mark, fault: fault === '' || fault === mark?.fault ? null : fault });
  useCommands(
    CHOICES.map(({ value, key }) => ({
      title: `Mark as the ${value}’s fault`,
      keys: [key],
      run: () => blame(value),
    })),
  );

  const seq = steps[current]?.event.seq ?? null;
  const here = notes.filter(({ note, index }) => index === current || note.seq === seq);
  return (
    <section className={styles.review} aria-label="Your review" tabIndex={-1}>
      <div className={styles.side}>
        <span className="soft">Whose fault?</span>
        <Segmented<Fault | ''>
          label="Fault"
          value={mark?.fault ?? ''}
          choices={CHOICES}
          onChange={blame}
        />
      </div>
      <StepNotes
        key={seq}
        notes={here.map(({ note }) => note)}
        blank={{ ...blank, seq }}
        onSave={save}
      />
      {notes.length > 0 && <AllNotes notes={notes} />}
    </section>
  );
}

function AllNotes({ notes }: { notes: readonly PlacedNote[] }): ReactNode {
  const { steps, seek } = useContext(StepsContext);
  const [isOpen, setOpen] = useState(false);
  const visit = (index: number): void => {
    setOpen(false);
    seek(index);
  };
  const trigger = <Button icon={MessageSquareText}>{counted(notes.length, 'note')}</Button>;
  return (
    <Popover
      label="Your notes on this episode"
      trigger={trigger}
      open={isOpen}
      onOpenChange={setOpen}
    >
      <StepsContext value={{ steps, seek: visit }}>
        <ul className={styles.all}>
          {notes.map(({ note, index }) => (
            <li key={note.note_id}>
              <StepLink index={index}>
                {steps[index]?.event.seq === note.seq ? undefined : 'episode'}
              </StepLink>
              <p className="prose">{note.note}</p>
            </li>
          ))}
        </ul>
      </StepsContext>
    </Popover>
  );
}
