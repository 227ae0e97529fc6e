import type { ReactNode } from 'react';
import { FindingsAbout } from '@/components/release/findings/FindingNotices';
import { ViewLink } from '@/components/release/links';
import { LinkButton } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Feedback';
import { Card, Page, PageBody, PageHeader } from '@/components/ui/Page';
import { Special } from '@/components/values/Scalar';
import { useHref, useParam, useRoute } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { fileView } from '@/lib/state/views';
import styles from './FileScreen.module.css';

/** A file's own lines, for findings about text that could not be read as anything else. */
export function FileScreen(): ReactNode {
  const href = useHref();
  const path = useRoute((route) => route.path[0]) ?? '';
  const line = Math.floor(Number(useParam('line'))) || 0;
  const { data, error, loading } = useAnswer('fileLines', { path, line });
  const last = data?.lines?.at(-1)?.line ?? 0;

  const before = (
    <>
      <ViewLink view={{ screen: 'overview' }}>Files</ViewLink>
      <span className="faint">/</span>
    </>
  );
  return (
    <Page>
      <PageHeader before={before} title={path}>
        {line > 0 && <span className="faint">line {line}</span>}
      </PageHeader>
      <PageBody>
        <FindingsAbout kind="path" subject={path} />
        {loading && <Loading />}
        {error !== undefined && <p className="faint">There are no lines to show: {error}</p>}
        {data?.lines === null && <p className="faint">This file is not text.</p>}
        {data?.lines && (
          <Card>
            <ol aria-label="Lines">
              {data.lines.map(({ line: number, text, cutShort }) => (
                <li key={number} className={styles.line} aria-current={number === line}>
                  <span className="faint number">{number}</span>
                  <code className="prose">
                    {text} {cutShort && <Special>too long to show in full</Special>}
                  </code>
                </li>
              ))}
            </ol>
          </Card>
        )}
        {data?.hasMore && (
          <div className="row">
            <LinkButton href={href(fileView(path, last + 1))}>Later lines</LinkButton>
          </div>
        )}
      </PageBody>
    </Page>
  );
}
