import { Flag } from 'lucide-react';
import { useId, useState, type ReactNode } from 'react';
import { Button } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Input } from '@/components/ui/Field';
import { Card, Section } from '@/components/ui/Page';
import type { Play } from '@/lib/core/episodes/play';
import type { Finish, Task } from '@/lib/core/format/task';
import { valueText } from '@/lib/core/format/values';
import type { Item } from '@/lib/core/release/items';
import { saveItem } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { keepEpisodes } from '@/lib/state/play';
import { useRelease } from '@/lib/state/release-context';
import { ask, useAnswer } from '@/lib/state/use-answer';
import { useJob } from '@/lib/state/use-job';
import styles from './Play.module.css';

interface FinishFormProps {
  /** An outcome to start from. */
  model: Finish | null | undefined;
  onFinish: (finish: Finish | null) => void;
}

export function FinishForm({ model, onFinish }: FinishFormProps): ReactNode {
  const [outcome, setOutcome] = useState(model?.outcome ?? '');
  const [reason, setReason] = useState(model?.reason_code ?? '');
  const [answer, setAnswer] = useState(valueText(model?.answer ?? ''));
  // Those of the whole release, so that the suggestions do not give this task's answer away.
  const words = useAnswer('outcomeWords', {}).data;
  return (
    <Section title="Finish" note="State the outcome to see the verdict">
      <form
        className="row wrap"
        onSubmit={(event) => {
          event.preventDefault();
          const details = {
            ...(reason !== '' && { reason_code: reason }),
            ...(answer !== '' && { answer }),
          };
          onFinish(outcome === '' ? null : { outcome, ...details });
        }}
      >
        <span style={{ flexBasis: '100%' }}>
          <Input
            aria-label="Answer"
            placeholder="Answer: what you tell the user"
            value={answer}
            onChange={({ target }) => setAnswer(target.value)}
          />
        </span>
        <Suggesting
          label="Outcome"
          required={words?.outcomes.length !== 0 || answer !== ''}
          words={words?.outcomes}
          value={outcome}
          onChange={setOutcome}
        />
        <Suggesting
          label="Reason code"
          required={false}
          words={words?.reasons}
          value={reason}
          onChange={setReason}
        />
        <Button type="submit" icon={Flag}>
          Finish
        </Button>
      </form>
    </Section>
  );
}

interface SuggestingProps {
  label: string;
  required: boolean;
  words: string[] | undefined;
  value: string;
  onChange: (value: string) => void;
}

function Suggesting({ label, required, words, value, onChange }: SuggestingProps): ReactNode {
  const listId = useId();
  return (
    <span className={styles.word}>
      <Input
        aria-label={label}
        placeholder={label}
        required={required}
        list={listId}
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      <datalist id={listId}>
        {words?.map((word) => (
          <option key={word} value={word} />
        ))}
      </datalist>
    </span>
  );
}

export function KeepRun({
  item,
  play,
  passed,
}: {
  item: Item<Task>;
  play: Play;
  passed: boolean | null | undefined;
}): ReactNode {
  const release = useRelease();
  const job = useJob();
  const putInTask = async (field: 'reference' | 'expected_state'): Promise<void> => {
    await saveItem(item, await ask(release, 'taskWithPlay', { ...play, field }));
    toast(`Saved to the draft as the ${field.replace('_', ' ')} of ${play.taskId}`);
  };
  const ways = [
    {
      title: 'Keep as an episode',
      text: 'Adds this run to the recorded episodes, with its verdict.',
      keep: async () => keepEpisodes(await ask(release, 'playAsEpisode', play)),
    },
    {
      title: 'Keep as the reference',
      text: `These calls become the task’s known-good solution.${passed === false ? ' As it stands, this run fails the task.' : ''}`,
      keep: () => putInTask('reference'),
    },
    {
      title: 'Take as the expected state',
      text: 'The changes that you made become those that the task expects.',
      keep: () => putInTask('expected_state'),
    },
  ];
  return (
    <Section title="Keep this run" note="In the draft">
      <Card>
        {ways.map(({ title, text, keep }) => (
          <div key={title} className={styles.way}>
            <Button disabled={job.progress !== null} onClick={() => job.run(title, keep)}>
              {title}
            </Button>
            <span className={styles.hint}>{text}</span>
          </div>
        ))}
      </Card>
      {job.error !== null && <Notice tone="danger">{job.error}</Notice>}
    </Section>
  );
}
