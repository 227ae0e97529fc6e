import type { ReactNode } from 'react';
import { Readiness } from '@/components/release/findings/Readiness';
import { Column, Columns, Page, PageBody, PageHeader } from '@/components/ui/Page';
import { Contents, DraftEdits } from './Contents';
import { Download } from './Download';
import { Signing } from './Signing';

export function Export(): ReactNode {
  return (
    <Page>
      <PageHeader title="Export">
        <span className="faint truncate">
          Your draft is applied, and everything else keeps its bytes
        </span>
      </PageHeader>
      <PageBody>
        <Readiness />
        <Columns>
          <Column>
            <Signing />
            <Download />
          </Column>
          <Column>
            <DraftEdits />
            <Contents />
          </Column>
        </Columns>
      </PageBody>
    </Page>
  );
}
