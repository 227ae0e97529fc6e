import type { ReactNode } from 'react';
import { FindingsAbout } from '@/components/release/findings/FindingNotices';
import { ViewLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { LinkButton } from '@/components/ui/Button';
import { Loading } from '@/components/ui/Feedback';
import { Card, Page, PageBody, PageHeader } from '@/components/ui/Page';
import { Special } from '@/components/values/Scalar';
import { useRelease } from '@/lib/state/release-context';
import { useHref, useParam, useRoute } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { fileView } from '@/lib/state/views';
import styles from './FileScreen.module.css';

/** Fewer than are shown at once, so that no line is skipped. */
const LINES_BACK = 30;

/** A file's own lines, for findings about text that could not be read as anything else. */
export function FileScreen(): ReactNode {
  const href = useHref();
  const path = useRoute((route) => route.path[0]) ?? '';
  const line = Math.floor(Number(useParam('line'))) || 0;
  const { data, error, loading } = useAnswer('fileLines', { path, line });
  const isEdited = useRelease().draft.some((edit) => edit.path === path);
  const first = data?.lines?.[0]?.line ?? 1;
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
        {isEdited && <Badge>without the draft’s changes</Badge>}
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
                  <ViewLink
                    view={fileView(path, number)}
                    className="faint number"
                    title="Show this line in full"
                  >
                    {number}
                  </ViewLink>
                  <code className="prose">
                    {text} {cutShort && <Special>too long to show in full</Special>}
                  </code>
                </li>
              ))}
            </ol>
          </Card>
        )}
        <div className="row">
          {first > 1 && (
            <LinkButton href={href(fileView(path, Math.max(1, first - LINES_BACK)))}>
              Earlier lines
            </LinkButton>
          )}
          {data?.hasMore && (
            <LinkButton href={href(fileView(path, last + 1))}>Later lines</LinkButton>
          )}
        </div>
      </PageBody>
    </Page>
  );
}
