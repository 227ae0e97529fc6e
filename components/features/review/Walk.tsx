import { ChevronLeft, ChevronRight } from 'lucide-react';
import { useRef, useState, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { IdLink, ViewLink } from '@/components/release/links';
import { Composer } from '@/components/release/review/Composer';
import { MarkBadge, StatusBadge } from '@/components/release/review/marks';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Segmented } from '@/components/ui/Field';
import { Page, PageHeader, Toolbar } from '@/components/ui/Page';
import { addComment, isOwn, ownMark } from '@/lib/core/review/changes';
import { subjectKey, type Decision } from '@/lib/core/review/entries';
import { latestOfEach } from '@/lib/core/review/review';
import type { Assessment } from '@/lib/core/review/sample';
import { taskNews } from '@/lib/core/review/work';
import { formatCount } from '@/lib/core/words';
import { useCommands } from '@/lib/state/commands';
import { markTask } from '@/lib/state/mark-history';
import { useRelease } from '@/lib/state/release-context';
import { useReviewer } from '@/lib/state/reviewer';
import { useReviewAction } from '@/lib/state/reviews';
import type { View } from '@/lib/state/route';
import { navigate, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { walkView } from '@/lib/state/views';
import styles from './Review.module.css';
import { Strip } from './Strip';
import { TaskPanes } from './TaskPanes';

const CHOICES: { value: Decision; label: string; key: string }[] = [
  { value: 'accepted', label: 'Accept', key: 'a' },
  { value: 'rejected', label: 'Reject', key: 'r' },
  { value: 'queried', label: 'Query', key: 'q' },
];
const SUMMARY: View = { screen: 'review' };

interface WalkProps {
  id: string;
  assessment: Assessment;
}

export function Walk({ id, assessment }: WalkProps): ReactNode {
  const param = useParam('list');
  const list = param === 'changed' || param === 'faulted' ? param : undefined;
  // A task stays in its list once it is dealt with, so that `k` leads back to it.
  const [news] = useState(() => taskNews(assessment));
  const lists = {
    sample: assessment.sample.filter((one) => assessment.versions.has(one)),
    changed: [...news.corrected, ...news.changed],
    faulted: news.unchanged,
  };
  const listed = lists[list ?? 'sample'];
  const ids = listed.includes(id) ? listed : [id];
  const index = ids.indexOf(id);
  const viewOf = (to: string): View => walkView(to, list);
  const move = (by: number): void => {
    const to = ids[index + by];
    if (to !== undefined) navigate(viewOf(to), { replace: true });
  };
  const isDue = (other: string): boolean => !assessment.statusOf(other).decision;
  const [later, earlier] = [ids.slice(index + 1), ids.slice(0, index)];
  const next = list === 'faulted' ? later[0] : [...later, ...earlier].find(isDue);
  // Asked ahead, so that it shows at once.
  useAnswer('taskToReview', next === undefined ? null : { id: next }, { priority: 'summary' });
  const goOn = (): void => {
    navigate(next === undefined ? SUMMARY : viewOf(next), { replace: next !== undefined });
  };
  useCommands([
    { title: 'Next task', keys: ['j'], run: () => move(1) },
    { title: 'Previous task', keys: ['k'], run: () => move(-1) },
    { title: 'Next task to review', keys: ['n'], run: goOn },
    { title: 'Back to the result', keys: ['b'], run: () => navigate(SUMMARY) },
  ]);

  const actions = ids.length > 1 && (
    <>
      <span className="soft number">
        {formatCount(index + 1)} of {formatCount(ids.length)}
      </span>
      <Button
        repeats
        icon={ChevronLeft}
        label="Previous task"
        disabled={index === 0}
        onClick={() => move(-1)}
      />
      <Button
        repeats
        icon={ChevronRight}
        label="Next task"
        disabled={index === ids.length - 1}
        onClick={() => move(1)}
      />
    </>
  );
  const before = (
    <>
      <ViewLink view={SUMMARY}>Review</ViewLink>
      <span className="faint">/</span>
    </>
  );
  return (
    <Page>
      <PageHeader before={before} title={<IdLink kind="task" id={id} />} actions={actions}>
        <StatusBadge status={assessment.statusOf(id)} />
        {assessment.versions.get(id)?.tags.map((tag, at) => (
          <Badge key={at}>{tag}</Badge>
        ))}
        {!assessment.sample.includes(id) && <span className="faint">Not in the sample</span>}
      </PageHeader>
      {ids.length > 1 && (
        <Toolbar>
          <Strip ids={ids} current={id} assessment={assessment} viewOf={viewOf} />
        </Toolbar>
      )}
      <TaskUnderReview key={id} id={id} assessment={assessment} view={viewOf(id)} onDone={goOn} />
    </Page>
  );
}

function TaskUnderReview({
  id,
  assessment,
  view,
  onDone,
}: WalkProps & { view: View; onDone: () => void }): ReactNode {
  const release = useRelease();
  const me = useReviewer();
  const act = useReviewAction();
  const field = useRef<HTMLTextAreaElement>(null);
  const answer = useAnswer('taskToReview', { id });
  // Only a task that is on the screen can be marked.
  const basis = answer.loading ? undefined : answer.data?.basis;
  const subject = { kind: 'task', id } as const;
  const marks = assessment.review
    .on(subject)
    .marks.filter(({ seen }) => seen?.version === basis?.version);
  const mine = CHOICES.find(({ value }) => value === ownMark(marks, me)?.value)?.value;

  const mark = (value: Decision | null): void => {
    if (!basis) return;
    const from = mine ?? null;
    if (value !== from) markTask(release, { subject, basis, from, to: value, view });
    if (value === 'accepted') onDone();
    else if (value !== null) field.current?.focus();
  };
  useCommands([
    ...CHOICES.map(({ value, label, key }) => ({
      title: `${label} this task`,
      keys: [key],
      run: () => mark(value),
      ignoresRepeat: true,
    })),
    { title: 'Clear your mark', keys: ['u'], run: () => mark(null) },
    { title: 'Comment on this task', keys: ['m'], run: () => field.current?.focus() },
  ]);
  const asked =
    mine === 'rejected' ? 'What is wrong?' : mine === 'queried' && 'What do you want to know?';

  return (
    <Answered whole answer={answer}>
      {(shown) => (
        <>
          <TaskPanes shown={shown} assessment={assessment} />
          <section className={styles.bar} aria-label="Your review">
            <Segmented<Decision | ''>
              label="Decision"
              value={mine ?? ''}
              choices={CHOICES}
              onChange={(value) => mark(value === '' || value === mine ? null : value)}
            />
            {latestOfEach(marks).map(
              (other) => !isOwn(other, me) && <MarkBadge key={other.id} mark={other} named />,
            )}
            <Composer
              ref={field}
              name={subjectKey(subject)}
              label="New comment"
              placeholder={
                asked ? `${asked} Enter goes on to the next task` : 'A comment on this task (m)'
              }
              onSend={(text) => act((stamp) => addComment(stamp, { subject }, text))}
              onDone={(isSent) => isSent && asked && onDone()}
            />
          </section>
        </>
      )}
    </Answered>
  );
}
