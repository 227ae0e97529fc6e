import { Flag, Play as PlayIcon } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { AgentResult } from '@/components/release/AgentResult';
import { GradeBadge } from '@/components/release/badges';
import { StepDetail } from '@/components/release/StepDetail';
import { StepsContext } from '@/components/release/StepLink';
import { VerdictView } from '@/components/release/VerdictView';
import { Lanes } from '@/components/timeline/Lanes';
import { STEP_ROW_HEIGHT, StepList } from '@/components/timeline/StepList';
import { EmptyState } from '@/components/ui/Feedback';
import { PageBody } from '@/components/ui/Page';
import type { PlayedStep } from '@/lib/core/episodes/play';
import type { Grade } from '@/lib/core/grading/grade';
import { useCommands } from '@/lib/state/commands';
import styles from './Play.module.css';

const ROWS_IN_VIEW = 5;

interface PlayedStepsProps {
  steps: PlayedStep[];
  grade: Grade | undefined;
  /** Null stands for the newest: the verdict, or else the last step. */
  chosen: number | null;
  onChoose: (index: number | null) => void;
}

export function PlayedSteps({ steps, grade, chosen, onChoose }: PlayedStepsProps): ReactNode {
  const events = useMemo(() => steps.map(({ event }) => event), [steps]);
  const current = chosen ?? (grade ? steps.length : steps.length - 1);
  const step = steps[current];
  useCommands([
    {
      title: 'Next step',
      keys: ['ArrowRight'],
      run: () => onChoose(current + 1 < steps.length ? current + 1 : null),
    },
    { title: 'Previous step', keys: ['ArrowLeft'], run: () => onChoose(Math.max(0, current - 1)) },
  ]);

  if (steps.length === 0 && !grade) {
    return (
      <EmptyState icon={PlayIcon} title="No calls yet">
        Call a tool. You will see its result as an agent would, and beneath it what really happened.
      </EmptyState>
    );
  }
  return (
    <StepsContext value={{ steps, seek: onChoose }}>
      {steps.length > 0 && (
        <>
          <Lanes events={events} current={Math.min(current, steps.length - 1)} onSeek={onChoose} />
          <div
            className={styles.steps}
            style={{ height: Math.min(ROWS_IN_VIEW, steps.length) * STEP_ROW_HEIGHT + 1 }}
          >
            <StepList events={events} current={step ? current : -1} onSeek={onChoose} />
          </div>
        </>
      )}
      {grade && (
        <button
          type="button"
          className={styles.verdict}
          aria-current={!step}
          onClick={() => onChoose(null)}
        >
          <Flag className="faint" />
          <span className="grow">Verdict</span>
          <GradeBadge grade={grade} />
        </button>
      )}
      {step ? (
        <StepDetail
          step={step}
          lead={step.reply && <AgentResult key={current} reply={step.reply} />}
          hides={['result']}
        />
      ) : (
        <PageBody>{grade && <VerdictView grade={grade} />}</PageBody>
      )}
    </StepsContext>
  );
}
