import { ListChecks } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { EditedBadge } from '@/components/release/badges';
import { ListAndDetail } from '@/components/release/ListAndDetail';
import { Badge } from '@/components/ui/Badge';
import { EmptyState } from '@/components/ui/Feedback';
import { taskLabel } from '@/lib/core/format/task';
import { useSummary } from '@/lib/state/release-context';
import { useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { TaskEditor } from './TaskEditor';
import { TaskPage } from './TaskPage';

export function Tasks(): ReactNode {
  const { taskCount } = useSummary();
  const { data: tasks } = useAnswer(
    'listTasks',
    { search: useParam('q') ?? '' },
    { keepPrevious: true },
  );
  const entries = useMemo(
    () =>
      tasks?.map(({ id, instruction, tags: [tag], edited }) => ({
        id,
        label: taskLabel(id),
        detail: instruction,
        marks: edited ? <EditedBadge /> : tag !== undefined && <Badge>{tag}</Badge>,
      })),
    [tasks],
  );
  if (taskCount === 0) {
    return (
      <EmptyState icon={ListChecks} title="This release has no tasks">
        If one of its files holds tasks, say so on the Mapping screen. Lines that could not be read
        are listed on the Overview.
      </EmptyState>
    );
  }
  return (
    <ListAndDetail noun="tasks" entries={entries}>
      {(id) => <LoadedTask key={id} id={id} />}
    </ListAndDetail>
  );
}

function LoadedTask({ id }: { id: string }): ReactNode {
  const isEditing = useParam('edit') !== undefined;
  return (
    <Answered whole answer={useAnswer('taskItem', { id })}>
      {(item) => (isEditing ? <TaskEditor item={item} /> : <TaskPage item={item} />)}
    </Answered>
  );
}
