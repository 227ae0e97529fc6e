import { ArrowLeftRight, ArrowRight, Equal } from 'lucide-react';
import { useContext, type ReactNode } from 'react';
import { Button, LinkButton } from '@/components/ui/Button';
import { EmptyState, Notice, ProgressBar } from '@/components/ui/Feedback';
import { SearchInput, Segmented } from '@/components/ui/Field';
import { Page, PageBody, PageHeader, Toolbar } from '@/components/ui/Page';
import type { Comparison, Side } from '@/lib/core/compare/compare';
import { countParts } from '@/lib/core/compare/parts';
import { formatCount } from '@/lib/core/words';
import { useCommands } from '@/lib/state/commands';
import type { Counterpart } from '@/lib/state/compare';
import { useRelease } from '@/lib/state/release-context';
import { navigate, setParams, useHref, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { PolicyChanges, TaskChanges, ToolChanges } from './ItemChanges';
import { CounterpartContext, TABS, useTab, useTabView, type Tab } from './place';
import { Summary } from './Summary';
import { TableChanges } from './TableChanges';

export function ComparisonPage({ counterpart }: { counterpart: Counterpart }): ReactNode {
  const { data, error, progress } = useAnswer('comparison', counterpart, { priority: 'summary' });
  const swap = (): void =>
    setParams({ swap: counterpart.isSwapped ? undefined : '1', op: undefined, page: undefined });
  const leave = (): void => navigate({ screen: 'compare' });
  useCommands([
    { title: 'Swap the earlier and the later release', run: swap },
    { title: 'Compare with another release', run: leave },
  ]);
  const actions = (
    <>
      <Button variant="quiet" icon={ArrowLeftRight} onClick={swap}>
        Swap
      </Button>
      <LinkButton href={useHref()({ screen: 'compare' })}>Choose another</LinkButton>
    </>
  );
  return (
    <CounterpartContext value={counterpart}>
      <Page>
        <PageHeader title="Compare" actions={actions}>
          {data && (
            <>
              <SideName when="Earlier" side={data.before} isOpen={counterpart.isSwapped} />
              <ArrowRight className="faint" aria-hidden />
              <SideName when="Later" side={data.after} isOpen={!counterpart.isSwapped} />
            </>
          )}
        </PageHeader>
        {data ? (
          <Differences comparison={data} />
        ) : (
          <PageBody narrow>
            {error === undefined ? (
              <ProgressBar label="Comparing" {...progress} onCancel={leave} />
            ) : (
              <Notice tone="danger">{error}</Notice>
            )}
          </PageBody>
        )}
      </Page>
    </CounterpartContext>
  );
}

/** Two releases of one product often have the same name. */
function SideName({
  when,
  side: { name, source, id },
  isOpen,
}: {
  when: 'Earlier' | 'Later';
  side: Side;
  isOpen: boolean;
}): ReactNode {
  const hasDraft = useRelease().draft.length > 0;
  const isOriginal = useContext(CounterpartContext).other === null;
  const ofOpen = hasDraft ? 'with the draft' : 'the open one';
  const ofOther = isOriginal ? 'as it was opened' : source === name ? id : source;
  return (
    <span className="truncate" title={id ?? undefined}>
      <strong>{when}:</strong> {name} <span className="faint">{isOpen ? ofOpen : ofOther}</span>
    </span>
  );
}

function Differences({ comparison }: { comparison: Comparison }): ReactNode {
  const tab = useTab();
  const viewOf = useTabView();
  const search = useParam('q') ?? '';
  const tabs = Object.entries(TABS) as [Tab, string][];
  useCommands(
    tabs.map(([to, title], index) => ({
      title: `Show ${title.toLowerCase()}`,
      keys: [String(index + 1)],
      run: () => navigate(viewOf(to)),
    })),
  );
  if (
    comparison.differs === false &&
    comparison.warnings.length + comparison.scores.notes.length === 0
  ) {
    return (
      <EmptyState icon={Equal} title="The two releases hold the same">
        No row, task, policy, tool or other file differs, so old scores still compare.
      </EmptyState>
    );
  }
  const choices = tabs.map(([value, title]) => ({
    value,
    label: value === 'summary' ? title : `${title} ${formatCount(countParts(comparison[value]))}`,
  }));
  return (
    <>
      <Toolbar>
        <Segmented
          label="Part"
          value={tab}
          choices={choices}
          onChange={(to) => navigate(viewOf(to))}
        />
        {tab !== 'summary' && (
          <SearchInput
            label={`Search ${tab} by id`}
            value={search}
            onChange={(q) => setParams({ q, id: undefined }, { replace: true })}
          />
        )}
      </Toolbar>
      <PageBody key={tab}>
        {tab === 'summary' && <Summary comparison={comparison} />}
        {tab === 'tasks' && <TaskChanges parts={comparison.tasks} />}
        {tab === 'tables' && <TableChanges parts={comparison.tables} />}
        {tab === 'policies' && <PolicyChanges parts={comparison.policies} />}
        {tab === 'tools' && <ToolChanges parts={comparison.tools} />}
      </PageBody>
    </>
  );
}
