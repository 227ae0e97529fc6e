import { BookOpen, ClipboardList, Table2, Workflow } from 'lucide-react';
import type { ReactNode } from 'react';
import { controlAt } from '@/components/editor/form-places';
import { Button } from '@/components/ui/Button';
import { Capped } from '@/components/ui/Capped';
import { EmptyState, Loading, Notice, Spinner } from '@/components/ui/Feedback';
import { Segmented } from '@/components/ui/Field';
import { Page, PageBody, Toolbar } from '@/components/ui/Page';
import { useLate } from '@/components/ui/use-late';
import { namesIn } from '@/lib/core/authoring/domain/outline';
import type { JsonPath } from '@/lib/core/format/json-tree';
import { describeShapeProblem } from '@/lib/core/format/values';
import { setParams, useParam } from '@/lib/state/router';
import { dismissNotes } from '@/lib/state/working-spec';
import { MachineDiagrams, TableDiagram } from './diagrams';
import styles from './Domain.module.css';
import { placeOf, showPlace, type Place, type SectionName } from './place';
import { SampleRows } from './SampleRows';
import { Policies, TrialTasks } from './TrialTasks';
import type { Trial } from './use-trial';

const NOTES_SHOWN = 6;
const TABS = [
  { value: 'tables', label: 'Tables' },
  { value: 'statuses', label: 'Statuses' },
  { value: 'tasks', label: 'Task' },
  { value: 'policies', label: 'Policy' },
] as const;
type Tab = (typeof TABS)[number]['value'];

/** What shows the effect of an edit to each section. */
const TAB_OF: Record<SectionName, Tab> = {
  about: 'tables',
  tables: 'tables',
  history: 'tables',
  words: 'tables',
  records: 'tables',
  machines: 'statuses',
  policies: 'policies',
  tools: 'tasks',
  rules: 'tasks',
  jobs: 'tasks',
  outcomes: 'tasks',
  families: 'tasks',
  meanwhile: 'tasks',
};

const EMPTY = {
  tables: [Table2, 'No rows yet', 'Sample rows appear once the tables can be made.'],
  statuses: [Workflow, 'No statuses yet', 'Give a table statuses, and its moves are drawn here.'],
  tasks: [ClipboardList, 'No task yet', 'Once a job can be done, one of its tasks appears here.'],
  policies: [BookOpen, 'No policy yet', 'Its text is written from the rules and jobs.'],
} as const;

interface TrialPaneProps {
  trial: Trial;
  place: Place;
  notes: string[] | undefined;
}

export function TrialPane({ trial, place, notes = [] }: TrialPaneProps): ReactNode {
  const chosen = useParam('show');
  const tab = TABS.find(({ value }) => value === chosen)?.value ?? TAB_OF[place.section];
  const isSlow = useLate(trial.isBusy);
  const isStale = tab !== 'statuses' && trial.stale[tab];
  const shown = shownOf(tab, trial, place);
  const [icon, title, note] = EMPTY[tab];
  return (
    <Page>
      <Toolbar>
        <div className="grow row">
          <h2 className="truncate">Preview</h2>
          {isSlow && <Spinner />}
        </div>
        <Segmented
          label="Preview"
          value={tab}
          choices={TABS}
          onChange={(show) => setParams({ show }, { replace: true })}
        />
      </Toolbar>
      <PageBody>
        <Obstacle trial={trial} />
        {tab === 'tables' && notes.length > 0 && (
          <Notice actions={<Button onClick={dismissNotes}>Dismiss</Button>}>
            <Capped items={notes} limit={NOTES_SHOWN}>
              {(some) => (
                <ul className={styles.notes} aria-label="Notes on the schema">
                  {some.map((one, index) => (
                    <li key={index}>{one}</li>
                  ))}
                </ul>
              )}
            </Capped>
          </Notice>
        )}
        {shown ? (
          <div className={styles.trial} data-stale={isStale}>
            {shown}
          </div>
        ) : trial.isBusy && tab !== 'statuses' && !isStale ? (
          <Loading>Trying it out</Loading>
        ) : (
          <EmptyState icon={icon} title={title}>
            {note}
          </EmptyState>
        )}
      </PageBody>
    </Page>
  );
}

function shownOf(tab: Tab, trial: Trial, place: Place): ReactNode {
  const { domain, tables = [], policies = [], tasks = [] } = trial;
  if (!domain) return undefined;
  const current = place.section === 'tables' ? place.item : undefined;
  switch (tab) {
    case 'tables':
      return (
        namesIn(domain, 'tables').length > 0 && (
          <>
            <TableDiagram domain={domain} current={current} />
            <SampleRows tables={tables} current={current} />
          </>
        )
      );
    case 'statuses':
      return (
        namesIn(domain, 'machines').length > 0 && (
          <MachineDiagrams domain={domain} first={place.item} />
        )
      );
    case 'tasks':
      return tasks.length > 0 && <TrialTasks tasks={tasks} policies={policies} place={place} />;
    case 'policies':
      return policies.length > 0 && <Policies policies={policies} first={place.item} />;
  }
}

function showField(path: JsonPath): void {
  showPlace(placeOf(path));
  // The nearest control, since the fault may lie inside one.
  const around = path.map((_, end) => path.slice(0, path.length - end));
  requestAnimationFrame(() => around.map(controlAt).find(Boolean)?.focus());
}

function Obstacle({ trial: { problems, error } }: { trial: Trial }): ReactNode {
  const [first] = problems;
  if (!first) return error !== undefined && <Notice tone="danger">{error}</Notice>;
  const show = first.path.length > 0 && <Button onClick={() => showField(first.path)}>Show</Button>;
  return (
    <Notice tone="warn" actions={show}>
      {describeShapeProblem(first) +
        (problems.length > 1 ? ` (and ${problems.length - 1} more)` : '')}
    </Notice>
  );
}
