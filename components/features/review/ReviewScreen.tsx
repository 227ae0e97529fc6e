import { useMemo, useState, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { ReviewerName, ReviewFileButtons } from '@/components/release/review/ReviewFile';
import { WorkList } from '@/components/release/review/WorkList';
import { Segmented } from '@/components/ui/Field';
import { Column, Columns, Page, PageBody, PageHeader, Section } from '@/components/ui/Page';
import { workOf, type WorkItem } from '@/lib/core/review/work';
import { formatCount } from '@/lib/core/words';
import { useMarkUndo } from '@/lib/state/mark-history';
import { useSummary } from '@/lib/state/release-context';
import { useAssessment } from '@/lib/state/review-sample';
import { useReview } from '@/lib/state/reviews';
import { useRoute } from '@/lib/state/router';
import { Families, Reviewers, Sample } from './Sample';
import styles from './Review.module.css';
import { TaskNewsSection } from './TaskNews';
import { Walk } from './Walk';

export function ReviewScreen(): ReactNode {
  const id = useRoute((route) => route.path[0]);
  const hasTasks = useSummary().taskCount > 0;
  const answer = useAssessment(hasTasks);
  useMarkUndo();
  if (id !== undefined && hasTasks)
    return (
      <Answered whole answer={answer}>
        {(assessment) => <Walk id={id} assessment={assessment} />}
      </Answered>
    );

  const actions = (
    <>
      <div className={styles.name}>
        <ReviewerName />
      </div>
      <ReviewFileButtons />
    </>
  );
  return (
    <Page>
      <PageHeader title="Review" actions={actions} />
      <PageBody>
        <Columns>
          {hasTasks && (
            <Column>
              <Answered answer={answer}>
                {(assessment) => (
                  <>
                    <Sample assessment={assessment} />
                    <TaskNewsSection assessment={assessment} />
                    <Families assessment={assessment} />
                    <Reviewers assessment={assessment} />
                  </>
                )}
              </Answered>
            </Column>
          )}
          <Column>
            <AllComments />
          </Column>
        </Columns>
      </PageBody>
    </Page>
  );
}

function AllComments(): ReactNode {
  const review = useReview();
  const [shown, show] = useState<'open' | 'resolved'>('open');
  const lists = useMemo(() => {
    const resolved = review.subjects.map(({ subject, threads }): WorkItem => ({
      subject,
      marks: [],
      threads: threads.filter(({ resolution }) => resolution),
    }));
    const hasThreads = ({ threads }: WorkItem): boolean => threads.length > 0;
    return { open: workOf(review).filter(hasThreads), resolved: resolved.filter(hasThreads) };
  }, [review]);
  const count = (items: WorkItem[]): string =>
    formatCount(items.flatMap(({ threads }) => threads).length);
  const choices = [
    { value: 'open', label: `Open ${count(lists.open)}` },
    { value: 'resolved', label: `Resolved ${count(lists.resolved)}` },
  ] as const;
  return (
    <Section
      title="Comments"
      actions={<Segmented label="Which comments" value={shown} choices={choices} onChange={show} />}
    >
      {lists[shown].length === 0 && (
        <p className="faint">
          {review.threads.length > 0
            ? `No comment is ${shown}.`
            : 'Comment on a task, policy, tool, record or episode from its own page, or open a review that someone sent you.'}
        </p>
      )}
      <div className={styles.work}>
        <WorkList items={lists[shown]} isOpen={() => true} />
      </div>
    </Section>
  );
}
