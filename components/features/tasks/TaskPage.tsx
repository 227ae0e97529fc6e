import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { EditedBadge } from '@/components/release/badges';
import { EditButtons } from '@/components/release/EditActions';
import { EpisodeLinks } from '@/components/release/EpisodeLinks';
import { LinkedJson, LinkedText } from '@/components/release/linked-values';
import { IdLink, PlaceContext } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Card, Facts, Page, PageBody, PageHeader, Section } from '@/components/ui/Page';
import { omit } from '@/lib/core/collections';
import type { JsonObject } from '@/lib/core/format/json';
import { BASE_SNAPSHOT, taskSchema, type Task } from '@/lib/core/format/task';
import type { Item } from '@/lib/core/release/items';
import { counted } from '@/lib/core/words';
import { useRelease, useSummary } from '@/lib/state/release-context';
import { useAnswer } from '@/lib/state/use-answer';
import { AllowedOutcomes, ExpectedChanges, Reference, ScheduledEvents } from './TaskSections';
import { taskSubject } from './TaskEditor';
import styles from './Tasks.module.css';

export function TaskPage({ item }: { item: Item<Task> }): ReactNode {
  const { summary, draft } = useRelease();
  const task = item.value;
  const id = task.task_id;
  const changes = useAnswer('taskChanges', { id });
  const episodes = useAnswer('episodesOfTask', { id }, { priority: 'summary' }).data ?? [];
  const edit = draft.find(
    (one) => one.kind === 'entry' && one.path === item.file && one.slot === item.slot,
  );
  const hasSnapshot = summary.snapshots.includes(task.seed_snapshot);
  const others = omit(task, Object.keys(taskSchema.shape)) as JsonObject;

  return (
    <Page>
      <PageHeader
        title={/^\d+$/.test(id) ? `Task ${id}` : id}
        actions={<EditButtons id={id} subject={taskSubject(item)} edit={edit} />}
      >
        {edit && <EditedBadge />}
      </PageHeader>
      <PlaceContext value={{ snapshot: hasSnapshot ? task.seed_snapshot : BASE_SNAPSHOT }}>
        <PageBody narrow>
          <Section title="Instruction">
            <p className={styles.instruction}>
              <LinkedText>{task.instruction}</LinkedText>
            </p>
          </Section>
          <Facts
            facts={{
              Snapshot: hasSnapshot ? (
                task.seed_snapshot
              ) : (
                <Badge tone="danger">{task.seed_snapshot}: no such snapshot</Badge>
              ),
              Policies: <PolicyLinks ids={task.policies} />,
              Tags:
                task.tags.length > 0 &&
                task.tags.map((tag, index) => <Badge key={index}>{tag}</Badge>),
              Now: task.now,
              Source: item.line === undefined ? item.file : `${item.file}, line ${item.line}`,
            }}
          />
          <Answered answer={changes}>
            {({ scheduled, expected, byOutcome }) => (
              <>
                <ScheduledEvents events={task.events} diffs={scheduled} />
                <Section
                  title="Expected changes"
                  note={
                    expected.rows.length > 0 &&
                    `${counted(expected.rows.length, 'row')}, against today’s values`
                  }
                >
                  <ExpectedChanges state={task.expected_state} view={expected} />
                </Section>
                <AllowedOutcomes task={task} views={byOutcome} />
              </>
            )}
          </Answered>
          {task.communicate_info && task.communicate_info.length > 0 && (
            <Section title="Must tell the user">
              <LinkedJson value={task.communicate_info} />
            </Section>
          )}
          <Reference reference={task.reference} />
          {episodes.length > 0 && (
            <Section title="Episodes" note={episodes.length}>
              <EpisodeLinks
                episodes={episodes.map((episode) => ({
                  summary: episode,
                  note: [episode.agent, counted(episode.calls, 'call')].filter(Boolean).join(' · '),
                }))}
              />
            </Section>
          )}
          {Object.keys(others).length > 0 && (
            <Section title="Other fields">
              <Card padded>
                <LinkedJson value={others} />
              </Card>
            </Section>
          )}
        </PageBody>
      </PlaceContext>
    </Page>
  );
}

function PolicyLinks({ ids }: { ids: string[] }): ReactNode {
  const { policies } = useSummary();
  if (ids.length === 0) return <span className="faint">none</span>;
  return ids.map((id, index) => {
    const policy = policies.find((candidate) => candidate.id === id);
    if (!policy)
      return (
        <Badge key={index} tone="danger">
          {id}: no such policy
        </Badge>
      );
    return (
      <span key={index}>
        <IdLink kind="policy" id={id} />{' '}
        {policy.title !== id && <span className="soft">{policy.title}</span>}
      </span>
    );
  });
}
