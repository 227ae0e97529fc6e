import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { Lanes } from '@/components/timeline/Lanes';
import { StepList } from '@/components/timeline/StepList';
import { Button } from '@/components/ui/Button';
import { Split } from '@/components/ui/Split';
import type { Handoff } from '@/lib/core/format/handoff';
import type { Step } from '@/lib/core/inspect/timeline';
import { formatCount } from '@/lib/core/words';
import { useCommands } from '@/lib/state/commands';
import { StepDetail } from './StepDetail';
import styles from './Stepper.module.css';

interface StepperProps {
  steps: readonly Step[];
  current: number;
  onSeek: (index: number) => void;
  handoffs?: readonly Handoff[];
}

/** An episode's lanes, its list of steps and the current step, moved by keyboard or by dragging. */
export function Stepper({ steps, current, onSeek, handoffs = [] }: StepperProps): ReactNode {
  const events = useMemo(() => steps.map(({ event }) => event), [steps]);
  const step = steps[current];
  const last = steps.length - 1;
  const seek = (index: number): void => {
    if (index >= 0 && index <= last && index !== current) onSeek(index);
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

  // A note that names no event of this episode shows at its end.
  const notes = handoffs.filter(
    ({ seq }) =>
      seq === step?.event.seq || (current === last && !events.some((event) => event.seq === seq)),
  );
  const list = (
    <>
      <div className={styles.controls}>
        <Button
          variant="quiet"
          icon={ChevronLeft}
          label="Previous step"
          disabled={current <= 0}
          onClick={() => seek(current - 1)}
        />
        <span className="faint number">
          {formatCount(current + 1)} of {formatCount(steps.length)}
        </span>
        <Button
          variant="quiet"
          icon={ChevronRight}
          label="Next step"
          disabled={current >= last}
          onClick={() => seek(current + 1)}
        />
        <span className="grow" />
        <Button
          variant="quiet"
          title="Press c"
          disabled={nextChange < 0}
          onClick={() => seek(nextChange)}
        >
          Next change
        </Button>
      </div>
      <StepList events={events} current={current} onSeek={seek} />
    </>
  );
  return (
    <>
      <Lanes events={events} current={current} onSeek={seek} />
      <Split
        label="Resize the list of steps"
        firstSize="31%"
        first={list}
        second={step && <StepDetail step={step} handoffs={notes} />}
      />
    </>
  );
}
