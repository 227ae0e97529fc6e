import { useMemo, type ReactNode } from 'react';
import { z } from 'zod';
import { CheckedEditor } from '@/components/editor/CheckedEditor';
import { jsonIssues, schemaIssues } from '@/components/editor/issues';
import { EditorHeader } from '@/components/release/EditActions';
import { Page } from '@/components/ui/Page';
import { own } from '@/lib/core/collections';
import { parseObject } from '@/lib/core/files/entries';
import type { JsonObject } from '@/lib/core/format/json';
import { indentJson } from '@/lib/core/format/layout-json';
import { taskSchema, type Task } from '@/lib/core/format/task';
import type { ShapeIssue } from '@/lib/core/format/values';
import type { Mapping } from '@/lib/core/mapping/schema';
import { readTask, translateTask } from '@/lib/core/mapping/tasks';
import type { Item } from '@/lib/core/release/items';
import { saveItem } from '@/lib/state/draft';
import { useSummary } from '@/lib/state/release-context';
import { useTheme } from '@/lib/state/theme';
import { useAnswer } from '@/lib/state/use-answer';
import { useUnsavedText } from '@/lib/state/use-unsaved-text';

const TASK_JSON_SCHEMA = z.toJSONSchema(taskSchema, {
  io: 'input',
  unrepresentable: 'any',
  target: 'draft-7',
});

export function taskSubject({ file, slot }: Item<Task>): string {
  return `${file}:${slot}`;
}

export function idIn(json: string, mapping: Mapping): string {
  return readTask(parseObject(json), mapping).task_id;
}

/** The task is edited in the release's own field names, so its issues are told in them too. */
function taskIssues(
  value: JsonObject,
  mapping: Mapping,
  isTaken: (id: string) => boolean,
): ShapeIssue[] {
  const issues = schemaIssues(taskSchema, translateTask(value, mapping));
  if (issues.length === 0 && isTaken(readTask(value, mapping).task_id)) {
    issues.push({ path: ['task_id'], message: 'is already the id of another task' });
  }
  return issues.map(({ path: [field, ...inner], message }) => ({
    path: field === undefined ? [] : [own(mapping.tasks?.fields, String(field)) ?? field, ...inner],
    message,
  }));
}

export function TaskEditor({ item }: { item: Item<Task> }): ReactNode {
  const { mapping } = useSummary();
  const id = item.value.task_id;
  const tasks = useAnswer('listTasks', { search: '' }).data;
  const unsaved = useUnsavedText(
    { subject: taskSubject(item), kind: 'task', id },
    useMemo(() => indentJson(item.text), [item.text]),
  );
  const { text } = unsaved;

  const issues = useMemo(() => {
    const isTaken = (wanted: string): boolean =>
      wanted !== id && (tasks ?? []).some((task) => task.id === wanted);
    return jsonIssues(text, (value) => taskIssues(value, mapping, isTaken));
  }, [text, mapping, tasks, id]);
  const save = async (): Promise<string> => {
    await saveItem(item, text);
    return idIn(text, mapping);
  };
  const hasOwnNames = Object.entries(mapping.tasks?.fields ?? {}).some(
    ([ours, theirs]) => ours !== theirs,
  );

  return (
    <Page>
      <EditorHeader
        id={id}
        unsaved={unsaved}
        isValid={issues.length === 0}
        isRenamed={issues.length === 0 && idIn(text, mapping) !== id}
        onSave={save}
      />
      <CheckedEditor
        label={`Task ${id} as JSON`}
        language="json"
        theme={useTheme((state) => state.theme)}
        value={text}
        onChange={unsaved.setText}
        issues={issues}
        schema={hasOwnNames ? undefined : TASK_JSON_SCHEMA}
        allClear="It fits the task schema."
      />
    </Page>
  );
}
