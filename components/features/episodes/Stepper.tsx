import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { asAgentSaw, unseen } from '@/components/timeline/event-look';
import { Lanes } from '@/components/timeline/Lanes';
import type { NotesAt } from '@/components/timeline/NoteIcons';
import { StepList } from '@/components/timeline/StepList';
import { Button } from '@/components/ui/Button';
import { Spinner } from '@/components/ui/Feedback';
import { Split } from '@/components/ui/Split';
import type { Step } from '@/lib/core/episodes/timeline';
import { formatCount } from '@/lib/core/words';
import { useCommands } from '@/lib/state/commands';
import styles from './Stepper.module.css';

interface StepperProps {
  steps: readonly Step[];
  /** How many more are still being read. */
  stepsToCome: number;
  current: number;
  onSeek: (index: number) => void;
  /** What to say of the steps that have a note, by index. */
  notes: ReadonlyMap<number, NotesAt>;
  agentView: boolean;
  children: ReactNode;
}

/** An episode's lanes, and its list of steps beside a pane, moved by keyboard or by dragging. */
export function Stepper({
  steps,
  stepsToCome,
  current,
  onSeek,
  notes,
  agentView,
  children,
}: StepperProps): ReactNode {
  const events = useMemo(
    () => steps.map(({ event }) => (agentView ? (asAgentSaw(event) ?? unseen(event)) : event)),
    [steps, agentView],
  );
  const last = steps.length - 1;
  const seek = (index: number): void => {
    if (index >= 0 && index <= last) onSeek(index);
  };
  const nextChange = steps.findIndex(({ diffs }, index) => index > current && diffs.length > 0);
  const previousChange = steps.findLastIndex(
    ({ diffs }, index) => index < current && diffs.length > 0,
  );
  useCommands([
    { title: 'Next step', keys: ['ArrowRight', 'ArrowDown', 'j'], run: () => seek(current + 1) },
    { title: 'Previous step', keys: ['ArrowLeft', 'ArrowUp', 'k'], run: () => seek(current - 1) },
    { title: 'Next change', keys: ['c'], run: () => seek(nextChange) },
    { title: 'Previous change', keys: ['C'], run: () => seek(previousChange) },
    { title: 'First step', keys: ['Home'], run: () => seek(0) },
    { title: 'Last step', keys: ['End'], run: () => seek(last) },
  ]);

  const list = (
    <>
      <div className={styles.controls}>
        <Button
          variant="quiet"
          icon={ChevronLeft}
          repeats
          label="Previous step"
          disabled={current <= 0}
          onClick={() => seek(current - 1)}
        />
        <span className="faint number">
          {formatCount(current + 1)} of {formatCount(steps.length + stepsToCome)}
        </span>
        <Button
          variant="quiet"
          icon={ChevronRight}
          repeats
          label="Next step"
          disabled={current >= last}
          onClick={() => seek(current + 1)}
        />
        {stepsToCome > 0 && <Spinner />}
        <span className="grow" />
        <Button
          variant="quiet"
          repeats
          title="Press c"
          disabled={nextChange < 0}
          onClick={() => seek(nextChange)}
        >
          Next change
        </Button>
      </div>
      <StepList events={events} notes={notes} current={current} onSeek={seek} />
    </>
  );
  return (
    <>
      <Lanes events={events} notes={notes} current={current} onSeek={seek} />
      <Split label="Resize the list of steps" firstSize="28%" first={list} second={children} />
    </>
  );
}
