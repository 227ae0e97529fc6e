import type { ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import { Notice } from '@/components/ui/Feedback';
import type { Finding } from '@/lib/core/checks/finding';
import { CATALOGUE, type SubjectKind } from '@/lib/core/format/catalogue';
import { placeView, standingOf, useFindingsBy } from '@/lib/state/checks';
import { ViewLink } from '../links';
import { STANDINGS } from './marks';

const SHOWN = 4;

/** Findings, shown where their subject is. */
export function FindingNotices({ findings }: { findings: readonly Finding[] }): ReactNode {
  if (findings.length === 0) return null;
  return (
    <section className="stack" aria-label="Findings">
      <Capped items={findings} limit={SHOWN}>
        {(shown) =>
          shown.map((finding) => {
            const { code, subject, message, place, waived } = finding;
            const show =
              place.kind === 'rows'
                ? 'Show the rows'
                : place.kind === 'episode' && place.seq !== undefined && 'Show the step';
            return (
              <Notice key={code + subject} tone={STANDINGS[standingOf(finding)].tone}>
                <strong>
                  {CATALOGUE[code].title}
                  {waived && ' (waived)'}.
                </strong>{' '}
                {message}{' '}
                {show && (
                  <>
                    <ViewLink view={placeView(place)}>{show}</ViewLink> ·{' '}
                  </>
                )}
                <ViewLink view={{ screen: 'checks', params: { code, subject } }}>
                  How to fix it
                </ViewLink>
              </Notice>
            );
          })
        }
      </Capped>
    </section>
  );
}

export function FindingsAbout({
  kind,
  subject,
}: {
  kind: SubjectKind;
  subject: string;
}): ReactNode {
  return <FindingNotices findings={useFindingsBy(kind).get(subject) ?? []} />;
}
