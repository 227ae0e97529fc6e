import { FileDiff, PackageCheck, Redo2, Undo2 } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { ImpactPane } from '@/components/release/edit/ImpactPane';
import { UnsavedNotice } from '@/components/release/edit/UnsavedNotice';
import { ViewLink } from '@/components/release/links';
import { matchesSearch } from '@/components/release/ListAndDetail';
import { UnsignedNotice } from '@/components/release/UnsignedNotice';
import { Button, LinkButton } from '@/components/ui/Button';
import { Capped } from '@/components/ui/Capped';
import { EmptyState, Loading } from '@/components/ui/Feedback';
import { SearchInput } from '@/components/ui/Field';
import { Confirm } from '@/components/ui/Overlay';
import { NoticeBar, Page, PageBody, PageHeader, Section, Toolbar } from '@/components/ui/Page';
import { Split } from '@/components/ui/Split';
import type { ChangeItem } from '@/lib/core/edit/changes/change';
import { counted, formatCount } from '@/lib/core/words';
import { revertAll, takeStep, useChanges } from '@/lib/state/changes';
import { reportFailure } from '@/lib/state/draft';
import { historyOf, useHistory, type Direction } from '@/lib/state/history';
import { useRelease } from '@/lib/state/release-context';
import { setParams, useHref, useParam } from '@/lib/state/router';
import { ChangeCard } from './ChangeCard';
import { sectionsOf } from './sections';

const CARDS_SHOWN = 20;
const SEARCHED_FROM = 8;

/** The whole draft, as what an export would change. */
export function Changes(): ReactNode {
  const changes = useChanges();
  const [isAsking, setAsking] = useState(false);
  const href = useHref();
  const count = changes?.length ?? 0;
  const actions = (
    <>
      <StepButton direction="undo" />
      <StepButton direction="redo" />
      {count > 0 && (
        <>
          <Button onClick={() => setAsking(true)}>Revert all</Button>
          <LinkButton variant="primary" icon={PackageCheck} href={href({ screen: 'export' })}>
            Export
          </LinkButton>
        </>
      )}
    </>
  );
  return (
    <Page>
      <PageHeader title="Changes" actions={actions}>
        {count > 0 && <span className="soft truncate">{formatCount(count)} in the draft</span>}
      </PageHeader>
      <NoticeBar>
        <UnsavedNotice />
        <UnsignedNotice />
      </NoticeBar>
      {!changes && <Loading />}
      {changes?.length === 0 && <NoChanges />}
      {changes && count > 0 && (
        <Split
          label="Resize the impact"
          firstSize="68%"
          first={<ChangeList changes={changes} />}
          second={<ImpactPane change="draft" />}
        />
      )}
      {isAsking && (
        <Confirm
          title={`Revert ${counted(count, 'change')}?`}
          action="Revert all"
          onClose={() => setAsking(false)}
          onConfirm={() => void revertAll().catch(reportFailure)}
        >
          <p>The release goes back to how it was opened. Undo brings the draft back.</p>
        </Confirm>
      )}
    </Page>
  );
}

function StepButton({ direction }: { direction: Direction }): ReactNode {
  const release = useRelease();
  const step = useHistory((history) => historyOf(release, history)[direction].at(-1));
  const [title, icon] = direction === 'undo' ? ['Undo', Undo2] : ['Redo', Redo2];
  return (
    <Button
      variant="quiet"
      icon={icon}
      disabled={!step}
      title={step && `${title}: ${step.label}`}
      onClick={() => void takeStep(direction).catch(reportFailure)}
    >
      {title}
    </Button>
  );
}

function ChangeList({ changes }: { changes: ChangeItem[] }): ReactNode {
  const search = useParam('q') ?? '';
  const matching = changes.filter(({ name, was = '', kind, state }) =>
    matchesSearch(search, name, was, kind, state),
  );
  return (
    <Page>
      {(changes.length > SEARCHED_FROM || search !== '') && (
        <Toolbar>
          <SearchInput
            label="Search changes"
            value={search}
            onChange={(q) => setParams({ q }, { replace: true })}
          />
        </Toolbar>
      )}
      <PageBody>
        {matching.length === 0 && <p className="faint">No changes match. Try fewer words.</p>}
        {sectionsOf(matching).map(({ title, items }) => (
          <Section key={title} title={title} note={formatCount(items.length)}>
            <Capped items={items} limit={CARDS_SHOWN}>
              {(shown) => shown.map((change) => <ChangeCard key={change.key} change={change} />)}
            </Capped>
          </Section>
        ))}
      </PageBody>
    </Page>
  );
}

function NoChanges(): ReactNode {
  return (
    <EmptyState icon={FileDiff} title="No changes yet">
      Edit <ViewLink view={{ screen: 'tasks' }}>tasks</ViewLink>,{' '}
      <ViewLink view={{ screen: 'policies' }}>policies</ViewLink>,{' '}
      <ViewLink view={{ screen: 'tools' }}>tools</ViewLink> or the{' '}
      <ViewLink view={{ screen: 'manifest' }}>manifest</ViewLink>. Each change shows here with what
      it breaks, and your files stay as they are.
    </EmptyState>
  );
}
