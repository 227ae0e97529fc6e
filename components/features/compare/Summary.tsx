import type { ReactNode } from 'react';
import { ViewLink } from '@/components/release/links';
import { Notice } from '@/components/ui/Feedback';
import { Card, Section } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import type { Tone } from '@/components/ui/tone';
import { Capped } from '@/components/ui/Capped';
import type { Comparison } from '@/lib/core/compare/compare';
import { describeRowCounts, describeUnread } from '@/lib/core/compare/describe';
import type { Named, Parts } from '@/lib/core/compare/parts';
import { hasOtherRules } from '@/lib/core/compare/policies';
import type { Scores } from '@/lib/core/compare/scores';
import type { TableChange } from '@/lib/core/compare/tables';
import { BASE_SNAPSHOT, taskLabel } from '@/lib/core/format/task';
import { counted, formatCount, listFirst } from '@/lib/core/words';
import { targetView } from '@/lib/state/views';
import styles from './Compare.module.css';
import { useTabView, type Tab } from './place';

const SNAPSHOTS_SHOWN = 5;
const IDS_SHOWN = 30;
const TONES: Record<Scores['answer'], Tone> = {
  yes: 'ok',
  partly: 'warn',
  unsure: 'warn',
  no: 'danger',
};

interface Line {
  title: string;
  items: readonly (Named & { note?: string })[];
  tab?: Tab;
}

export function Summary({ comparison }: { comparison: Comparison }): ReactNode {
  const { scores, differs } = comparison;
  return (
    <>
      <Section title="Do old scores still compare?">
        <Notice tone={TONES[scores.answer]}>
          <strong>{scores.summary}</strong>
          <ul>
            {scores.notes.map((note) => (
              <li key={note}>{note}</li>
            ))}
          </ul>
        </Notice>
      </Section>
      <ReadWarnings comparison={comparison} />
      <Section title="What differs">
        {differs ? (
          <Card>
            <Table label="What differs" loose>
              {linesOf(comparison).map((line) => (
                <SummaryRow key={line.title} {...line} />
              ))}
            </Table>
          </Card>
        ) : (
          <p className="soft">
            {differs === null
              ? 'No difference was found in what was read.'
              : 'Nothing. The two releases hold the same.'}
          </p>
        )}
      </Section>
      {scores.affected.length > 0 && <Affected affected={scores.affected} />}
    </>
  );
}

function ReadWarnings({ comparison }: { comparison: Comparison }): ReactNode {
  const { warnings } = comparison;
  if (warnings.length === 0) return null;
  const unread = describeUnread(comparison);
  return (
    <Section title="Doubts about reading">
      <Notice tone={unread === undefined ? 'neutral' : 'warn'}>
        {unread !== undefined && <strong>{unread}</strong>}
        <Capped items={warnings} limit={3}>
          {(shown) => shown.map((warning) => <div key={warning}>{warning}</div>)}
        </Capped>
      </Notice>
    </Section>
  );
}

function linesOf({
  tasks,
  tables,
  policies,
  tools,
  invariants,
  snapshots,
  files,
}: Comparison): Line[] {
  const whole = (noun: string, { added, removed }: Parts, tab?: Tab): Line[] => [
    { title: `${noun} added`, items: added, tab },
    { title: `${noun} removed`, items: removed, tab },
  ];
  const split = <T extends Named>(
    changed: T[],
    matters: (item: T) => boolean,
    titles: [string, string],
    tab: Tab,
  ): Line[] => [
    { title: titles[0], items: changed.filter(matters), tab },
    { title: titles[1], items: changed.filter((item) => !matters(item)), tab },
  ];
  return [
    ...split(
      tasks.changed,
      (one) => one.grading,
      ['Tasks graded differently', 'Tasks changed in wording only'],
      'tasks',
    ),
    ...whole('Tasks', tasks, 'tasks'),
    { title: 'Tables changed', items: tables.changed.map(withNote), tab: 'tables' as const },
    ...whole('Tables', tables, 'tables'),
    ...whole('Snapshots', snapshots),
    {
      title: 'Policies with other rules',
      items: policies.changed.filter(hasOtherRules),
      tab: 'policies' as const,
    },
    ...split(
      policies.changed.filter((one) => !hasOtherRules(one)),
      (one) => one.prose,
      ['Policies with other prose', 'Policies reworded'],
      'policies',
    ),
    ...whole('Policies', policies, 'policies'),
    ...split(
      tools.changed,
      (one) => one.behaviour,
      ['Tools with another contract', 'Tools reworded'],
      'tools',
    ),
    ...whole('Tools', tools, 'tools'),
    { title: 'Invariants changed', items: invariants.changed },
    ...whole('Invariants', invariants),
    { title: 'Other files changed', items: files.changed },
    ...whole('Other files', files),
  ].filter(({ items }) => items.length > 0);
}

function withNote({ id, schema, snapshots }: TableChange): Named & { note: string } {
  const rows = snapshots.map(
    ({ id: name, counts }) =>
      describeRowCounts(counts) + (name === BASE_SNAPSHOT ? '' : ` in ${name}`),
  );
  const notes = rows.length > 0 ? [listFirst(rows, SNAPSHOTS_SHOWN, '; ')] : [];
  if (schema.length > 0) notes.push(counted(schema.length, 'schema change'));
  return { id, note: notes.join('; ') };
}

function SummaryRow({ title, items, tab }: Line): ReactNode {
  const viewOf = useTabView();
  return (
    <tr>
      <th scope="row" className={styles.kind}>
        {title} <span className="faint number">{formatCount(items.length)}</span>
      </th>
      <td>
        <div className={styles.ids}>
          <Capped items={items} limit={IDS_SHOWN}>
            {(shown) =>
              shown.map(({ id, note }) => (
                <span key={id} className={note === undefined ? undefined : styles.noted}>
                  {tab ? (
                    <ViewLink view={viewOf(tab, id)}>
                      {tab === 'tasks' ? taskLabel(id) : id}
                    </ViewLink>
                  ) : (
                    id
                  )}{' '}
                  {note !== undefined && <span className="soft">{note}</span>}
                </span>
              ))
            }
          </Capped>
        </div>
      </td>
    </tr>
  );
}

function Affected({ affected }: Pick<Scores, 'affected'>): ReactNode {
  return (
    <Section
      title="References that fare differently"
      note="These tasks are graded as before, but meet other rows, contracts or rules"
    >
      <Capped items={affected} limit={IDS_SHOWN}>
        {(shown) => (
          <Card>
            <Table
              label="References that fare differently"
              headings={['Task', 'Step', 'In the later release']}
              loose
            >
              {shown.map(({ id, step, message }) => (
                <tr key={id}>
                  <th scope="row" className={styles.kind}>
                    <ViewLink view={targetView({ kind: 'task', id })}>{taskLabel(id)}</ViewLink>
                  </th>
                  <td className={styles.narrow}>{step}</td>
                  <td>{message}</td>
                </tr>
              ))}
            </Table>
          </Card>
        )}
      </Capped>
    </Section>
  );
}
