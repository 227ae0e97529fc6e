import { useMemo, type ReactNode } from 'react';
import { LinkDiagram } from '@/components/charts/LinkDiagram';
import { Answered } from '@/components/release/Answered';
import { Readiness } from '@/components/release/findings/Readiness';
import { ViewLink } from '@/components/release/links';
import { MappingOfferNotice } from '@/components/release/MappingOfferNotice';
import { holdsOnlyRuns } from '@/components/release/only-runs';
import { ProblemList } from '@/components/release/ProblemList';
import { Badge } from '@/components/ui/Badge';
import { LinkButton } from '@/components/ui/Button';
import { Notice } from '@/components/ui/Feedback';
import { Card, Facts, Page, PageBody, PageHeader, Section } from '@/components/ui/Page';
import { own } from '@/lib/core/collections';
import { describeCounts } from '@/lib/core/episodes/triage';
import { keyColumns } from '@/lib/core/format/manifest';
import { BASE_SNAPSHOT } from '@/lib/core/format/task';
import { counted, formatCount, listFirst } from '@/lib/core/words';
import { useRelease, useSummary } from '@/lib/state/release-context';
import { formatRoute } from '@/lib/state/route';
import { useHref } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { tableView } from '@/lib/state/views';
import { FileTable, SkippedFiles } from './FileTable';
import { FirstSteps, type EpisodeFigures } from './FirstSteps';
import { RunsOverview } from './RunsOverview';
import { SignOffStatus } from './SignOffStatus';
import { Verification } from './Verification';

const SNAPSHOTS_SHOWN = 5;

const ORIGINS = {
  waybill: 'waybill/1',
  other: 'from another tool',
  imported: 'converted from ',
};

export function Overview(): ReactNode {
  const summary = useSummary();
  const href = useHref();
  const files = useAnswer('fileReports', {}, { priority: 'summary' });
  const problems = useAnswer('allProblems', {}, { priority: 'background' });
  const counts = useAnswer('episodeCounts', {}, { priority: 'background' }).data;
  const grades = useAnswer('gradeCounts', {}, { priority: 'background' }).data;
  const onlyRuns = holdsOnlyRuns(summary);
  const { origin, inferred } = summary;

  return (
    <Page>
      <PageHeader title={summary.name}>
        <Badge>
          {[ORIGINS[origin], summary.formats.join(', ')]
            .filter(Boolean)
            .join(origin === 'imported' ? '' : ', with ')}
        </Badge>
      </PageHeader>
      <PageBody>
        {onlyRuns ? (
          <RunsOverview grades={grades} />
        ) : (
          <>
            <Identity counts={counts} grades={grades} />
            <Readiness />
          </>
        )}
        <MappingOfferNotice />
        {inferred.length > 0 && !(onlyRuns && origin === 'imported') && (
          <Notice
            actions={<LinkButton href={href({ screen: 'mapping' })}>Review the mapping</LinkButton>}
          >
            Waybill inferred how to read this release’s{' '}
            {new Intl.ListFormat('en-GB').format(inferred)}. Your files are not changed.
          </Notice>
        )}
        {!onlyRuns && <FirstSteps counts={counts} grades={grades} />}
        <ProblemList problems={problems.data ?? []} />
        {(!onlyRuns || summary.manifestPath !== null) && <Verification files={files} />}
        {summary.manifestPath !== null && origin !== 'imported' && <SignOffStatus />}
        {summary.tables.length > 0 && <TableDiagram />}
        <Section title="Files" note={files.data && formatCount(files.data.reports.length)}>
          <Answered answer={files}>{({ reports }) => <FileTable reports={reports} />}</Answered>
          <SkippedFiles skipped={summary.skipped} />
        </Section>
      </PageBody>
    </Page>
  );
}

function Identity({ counts, grades }: EpisodeFigures): ReactNode {
  const { id, parent, seed, taskCount, snapshots } = useSummary();
  return (
    <Facts
      facts={{
        'Release id':
          id === null ? <span className="faint">none until exported</span> : <code>{id}</code>,
        'Edited from': parent !== null && <code>{parent}</code>,
        Seed: seed ?? <span className="faint">not stated</span>,
        Snapshots: listFirst(snapshots, SNAPSHOTS_SHOWN),
        Tasks: <ViewLink view={{ screen: 'tasks' }}>{formatCount(taskCount)}</ViewLink>,
        Episodes: counts && (
          <>
            <ViewLink view={{ screen: 'episodes' }}>{formatCount(counts.episodes)}</ViewLink>{' '}
            {grades && counts.episodes > 0 && (
              <span className="faint">({describeCounts(grades)})</span>
            )}
          </>
        ),
      }}
    />
  );
}

function TableDiagram(): ReactNode {
  const { summary, address } = useRelease();
  const { tables, links, mapping, infersLinks } = summary;
  const sizes = useAnswer('tableSizes', { snapshot: BASE_SNAPSHOT }, { priority: 'summary' });
  const nodes = useMemo(
    () =>
      tables.map(({ name }) => {
        const rows = sizes.data?.get(name);
        const key = keyColumns(own(mapping.tables, name)).join(' + ') || 'no key';
        const size = typeof rows === 'number' ? counted(rows, 'row') : 'unreadable';
        return { name, detail: `${size} · ${key}`, href: formatRoute(address, tableView(name)) };
      }),
    [tables, sizes.data, mapping, address],
  );
  const edges = useMemo(
    () => links.map(({ from, to, path }) => ({ from, to, label: path })),
    [links],
  );
  const note = `${counted(tables.length, 'table')}, ${counted(links.length, infersLinks ? 'inferred link' : 'link')}`;
  return (
    <Section
      title="Tables and links"
      note={note}
      actions={<ViewLink view={{ screen: 'manifest' }}>Edit keys and links</ViewLink>}
    >
      <Card>
        <Answered answer={sizes}>{() => <LinkDiagram nodes={nodes} edges={edges} />}</Answered>
      </Card>
    </Section>
  );
}
