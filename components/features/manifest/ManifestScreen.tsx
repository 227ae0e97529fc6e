import type { ReactNode } from 'react';
import { ImpactPane } from '@/components/release/edit/ImpactPane';
import { ViewLink } from '@/components/release/links';
import { TableSettings } from '@/components/release/tables/TableSettings';
import { Notice } from '@/components/ui/Feedback';
import { Segmented } from '@/components/ui/Field';
import { Page, PageBody, PageHeader, Toolbar } from '@/components/ui/Page';
import { Split } from '@/components/ui/Split';
import { useSummary } from '@/lib/state/release-context';
import { navigate, useRoute } from '@/lib/state/router';
import { Invariants } from './Invariants';

export function ManifestScreen(): ReactNode {
  const { tables, invariants } = useSummary();
  const part = useRoute((route) => (route.path[0] === 'invariants' ? 'invariants' : 'tables'));
  const parts = [
    { value: 'tables', label: `Tables ${tables.length}` },
    { value: 'invariants', label: `Invariants ${invariants.length}` },
  ];
  return (
    <Page>
      <PageHeader title="Manifest" />
      <Toolbar>
        <Segmented
          label="Part"
          value={part}
          choices={parts}
          onChange={(chosen) => navigate({ screen: 'manifest', path: [chosen] }, { replace: true })}
        />
        <span className="faint truncate grow">
          A change is saved to the <ViewLink view={{ screen: 'changes' }}>draft</ViewLink> at once,
          and written into manifest.json on export.
        </span>
      </Toolbar>
      <Split
        label="Resize the impact"
        firstSize="68%"
        first={<Page>{part === 'invariants' ? <Invariants /> : <Tables />}</Page>}
        second={<ImpactPane change="draft" />}
      />
    </Page>
  );
}

function Tables(): ReactNode {
  const { tables, inferred } = useSummary();
  return (
    <PageBody>
      {tables.length === 0 && <p className="faint">This release has no tables.</p>}
      {inferred.includes('tables') && (
        <Notice>
          Some of these keys and links are inferred from the data. Correct them here, and confirm
          them with the rest of the <ViewLink view={{ screen: 'mapping' }}>mapping</ViewLink>.
        </Notice>
      )}
      <TableSettings />
    </PageBody>
  );
}
