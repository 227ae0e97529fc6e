import type { ReactNode } from 'react';
import { TextDiff } from '@/components/diff/TextDiff';
import { IdLink } from '@/components/release/links';
import { Card } from '@/components/ui/Page';
import { orderedLike, type FieldChange } from '@/lib/core/compare/fields';
import type { Parts } from '@/lib/core/compare/parts';
import { hasOtherRules, type PolicyChange } from '@/lib/core/compare/policies';
import type { TaskChange } from '@/lib/core/compare/tasks';
import type { ToolChange } from '@/lib/core/compare/tools';
import { stringifyJson, type Json } from '@/lib/core/format/json';
import { indentJson } from '@/lib/core/format/layout-json';
import styles from './Compare.module.css';
import { PartList } from './PartList';

interface ItemCardProps {
  kind: 'task' | 'policy' | 'tool';
  id: string;
  note?: string;
  children: ReactNode;
}

function ItemCard({ kind, id, note, children }: ItemCardProps): ReactNode {
  const head = (
    <>
      <strong>
        <IdLink kind={kind} id={id} />
      </strong>
      <span className="soft">{note}</span>
    </>
  );
  return (
    <Card role="group" aria-label={id} head={head}>
      {children}
    </Card>
  );
}

function textOf(value: Json | undefined): string {
  if (value === undefined || typeof value === 'string') return value ?? '';
  return indentJson(stringifyJson(value));
}

function FieldDiffs({ fields }: { fields: readonly FieldChange[] }): ReactNode {
  return fields.map(({ field, before, after }) => (
    <div key={field} className={styles.field}>
      <code>{field}</code>
      <TextDiff
        label={field}
        before={textOf(before && orderedLike(before, after))}
        after={textOf(after)}
      />
    </div>
  ));
}

export function TaskChanges({ parts }: { parts: Parts<TaskChange> }): ReactNode {
  return (
    <PartList
      kind="task"
      parts={parts}
      sections={{
        'Graded differently': (one) => one.grading,
        'Wording only': (one) => !one.grading,
      }}
    >
      {({ id, reasons, fields }) => (
        <ItemCard
          key={id}
          kind="task"
          id={id}
          note={reasons.map((reason) => `${reason}.`).join(' ')}
        >
          {fields.length > 0 && <FieldDiffs fields={fields} />}
        </ItemCard>
      )}
    </PartList>
  );
}

export function PolicyChanges({ parts }: { parts: Parts<PolicyChange> }): ReactNode {
  return (
    <PartList
      kind="policy"
      parts={parts}
      sections={{
        'Other rules': hasOtherRules,
        'Other prose, which may ask something else': (one) => one.prose && !hasOtherRules(one),
        'Wording only': (one) => !one.behaviour,
      }}
    >
      {({ id, before, after }) => (
        <ItemCard key={id} kind="policy" id={id}>
          <TextDiff label="Text" before={before} after={after} />
        </ItemCard>
      )}
    </PartList>
  );
}

export function ToolChanges({ parts }: { parts: Parts<ToolChange> }): ReactNode {
  return (
    <PartList
      kind="tool"
      parts={parts}
      sections={{
        'Another contract': (one) => one.behaviour,
        'Wording only': (one) => !one.behaviour,
      }}
    >
      {({ id, fields }) => (
        <ItemCard key={id} kind="tool" id={id}>
          <FieldDiffs fields={fields} />
        </ItemCard>
      )}
    </PartList>
  );
}
