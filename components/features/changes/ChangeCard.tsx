import { Minus, Pencil, Plus, TextCursorInput, Undo2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { TextDiff } from '@/components/diff/TextDiff';
import { Answered } from '@/components/release/Answered';
import { ReferenceList } from '@/components/release/edit/ReferenceList';
import { ViewLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Card } from '@/components/ui/Page';
import { SUBJECTS } from '@/lib/core/draft/draft';
import type { ChangeItem } from '@/lib/core/edit/changes/change';
import { taskLabel } from '@/lib/core/format/task';
import { revert } from '@/lib/state/changes';
import { reportFailure } from '@/lib/state/draft';
import { toast } from '@/lib/state/notices';
import { useAnswer } from '@/lib/state/use-answer';
import styles from './Changes.module.css';
import { viewOf } from './sections';

const LOOKS = {
  added: { tone: 'ok', icon: Plus },
  changed: { tone: 'accent', icon: Pencil },
  deleted: { tone: 'danger', icon: Minus },
  renamed: { tone: 'other', icon: TextCursorInput },
} as const;

export function ChangeCard({ change }: { change: ChangeItem }): ReactNode {
  const { kind, state, name, was, file } = change;
  const view = viewOf(change);
  const title = kind === 'task' ? taskLabel(name) : name;
  const takeBack = (): Promise<void> =>
    revert(change)
      .then(() => toast(`Reverted ${name}. Undo brings the change back.`))
      .catch(reportFailure);
  const head = (
    <>
      <strong className={styles.name}>
        {view ? <ViewLink view={view}>{title}</ViewLink> : title}
      </strong>
      <Badge {...LOOKS[state]}>{state}</Badge>
      <span className="faint truncate grow">
        {[was !== undefined && `was ${was}`, file].filter(Boolean).join(' · ')}
      </span>
      <Button
        variant="quiet"
        icon={Undo2}
        aria-label={`Revert ${name}`}
        onClick={({ currentTarget }) => {
          // The button goes with its card, and Tab would start again from the rail.
          currentTarget.closest<HTMLElement>('[tabindex="0"]')?.focus({ preventScroll: true });
          void takeBack();
        }}
      >
        Revert
      </Button>
    </>
  );
  return (
    <Card role="group" aria-label={`${title}, ${state}`} head={head}>
      {state === 'renamed' ? <RenamedPlaces change={change} /> : <Difference change={change} />}
    </Card>
  );
}

function Difference({ change: { key, kind, name } }: { change: ChangeItem }): ReactNode {
  const same = kind === 'mapping' ? 'Confirmed as it was inferred.' : 'Its content is the same.';
  return (
    <Answered answer={useAnswer('changeTexts', { key })}>
      {(texts) =>
        texts.before === texts.after ? (
          <p className={styles.note}>{same}</p>
        ) : (
          <TextDiff {...texts} label={`What changes in ${name}`} />
        )
      }
    </Answered>
  );
}

function RenamedPlaces({ change: { kind, name, was = '' } }: { change: ChangeItem }): ReactNode {
  const subject = SUBJECTS.find((one) => one === kind);
  const references = useAnswer('referencesTo', subject ? { subject, id: name } : null, {
    priority: 'summary',
  });
  return (
    <Answered answer={references}>
      {({ groups }) =>
        groups.length === 0 ? (
          <p className={styles.note}>Nothing else refers to it.</p>
        ) : (
          <ReferenceList groups={groups} swap={{ from: was, to: name }} closed />
        )
      }
    </Answered>
  );
}
