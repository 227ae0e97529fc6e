import { useContext, useRef, type ReactNode } from 'react';
import { StepLink, StepsContext } from '@/components/release/StepLink';
import { Input, Segmented } from '@/components/ui/Field';
import { FAULTS, type Fault } from '@/lib/core/debug/cause';
import type { Review } from '@/lib/core/debug/review';
import { useCommands } from '@/lib/state/commands';
import { reportFailure } from '@/lib/state/draft';
import { useRelease } from '@/lib/state/release-context';
import { saveReviews, useReviews } from '@/lib/state/reviews';
import styles from './Episodes.module.css';

const CHOICES = FAULTS.map((fault, index) => ({
  value: fault,
  label: fault.replace(/^./, (first) => first.toUpperCase()),
  key: String(index + 1),
}));

/** `seq` is the step on screen, which a note is about once it is written or rewritten. */
export function ReviewBar({
  episodeId,
  seq,
}: {
  episodeId: string;
  seq: number | null;
}): ReactNode {
  const release = useRelease();
  const review = useReviews().get(episodeId);
  const noted = useContext(StepsContext).steps.findIndex(({ event }) => event.seq === review?.seq);
  const note = useRef<HTMLInputElement>(null);

  const save = (changes: Partial<Review>): void => {
    const blank = {
      episode_id: episodeId,
      fault: null,
      note: '',
      seq: null,
      release_id: release.summary.id,
    };
    saveReviews(release, [{ ...blank, ...review, ...changes }]).catch(reportFailure);
  };
  const mark = (fault: Fault | ''): void =>
    save({ fault: fault === '' || fault === review?.fault ? null : fault });
  useCommands([
    ...CHOICES.map(({ value, key }) => ({
      title: `Mark as the ${value}’s fault`,
      keys: [key],
      run: () => mark(value),
    })),
    { title: 'Write a note on this step', keys: ['m'], run: () => note.current?.focus() },
  ]);

  return (
    <section className={styles.review} aria-label="Your review" tabIndex={-1}>
      <span className="soft">Whose fault?</span>
      <Segmented<Fault | ''>
        label="Fault"
        value={review?.fault ?? ''}
        choices={CHOICES}
        onChange={mark}
      />
      <Input
        ref={note}
        className="grow"
        aria-label="Note"
        placeholder="A note on this step (m)"
        value={review?.note ?? ''}
        onChange={({ target: { value } }) => save({ note: value, seq: value === '' ? null : seq })}
        // Out of the field, letters are commands again.
        onKeyDown={({ key, currentTarget }) =>
          (key === 'Enter' || key === 'Escape') && currentTarget.closest('section')?.focus()
        }
      />
      {noted >= 0 && <StepLink index={noted} />}
    </section>
  );
}
