import { CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Notice, ProgressBar } from '@/components/ui/Feedback';
import { CATALOGUE } from '@/lib/core/checks/catalogue';
import { tally, tallyText } from '@/lib/core/checks/wording';
import { groupBy, unique } from '@/lib/core/collections';
import { counted } from '@/lib/core/words';
import { standingOf, useChecks } from '@/lib/state/checks';
import { ViewLink } from '../links';
import styles from './Readiness.module.css';

const KINDS_SHOWN = 4;
const LOOKS = {
  danger: { icon: CircleX, verdict: 'Not ready to ship' },
  warn: { icon: TriangleAlert, verdict: 'Read the warnings first' },
  ok: { icon: CircleCheck, verdict: 'Ready to ship' },
};

/** Answers "can I ship this?". While the checks run, it makes no claim. */
export function Readiness(): ReactNode {
  const { data, error, loading, progress } = useChecks();
  if (error !== undefined) return <Notice tone="danger">The checks could not run: {error}</Notice>;
  if (loading || !data) {
    return (
      <section className={styles.readiness} data-tone="neutral" aria-label="Can I ship this?">
        <ProgressBar
          label={progress?.label ?? 'Checking the release'}
          fraction={progress?.fraction}
        />
      </section>
    );
  }

  const counts = tally(data.findings);
  // Signing comes after this question, so a missing signature does not cloud its answer.
  const codes = unique(data.unchecked.map(({ code }) => code));
  const unchecked = codes.filter((code) => code !== 'signature.invalid').length;
  const tone = counts.errors > 0 ? 'danger' : counts.warnings > 0 ? 'warn' : 'ok';
  const { icon: Icon, verdict } = LOOKS[tone];
  const worst = data.findings.filter(
    (finding) => standingOf(finding) === (tone === 'danger' ? 'errors' : 'warnings'),
  );
  const kinds = [...groupBy(worst, ({ code }) => code)];
  return (
    <section className={styles.readiness} data-tone={tone} aria-label="Can I ship this?">
      <Icon />
      <div className="grow">
        <h2>{tone === 'ok' && unchecked > 0 ? 'No errors in what could be checked' : verdict}</h2>
        <p>
          <ViewLink view={{ screen: 'checks' }}>{tallyText(data)}</ViewLink>.{' '}
          {unchecked === 0 ? (
            `Every check ran${codes.length > 0 ? ', but it is not signed yet' : ''}.`
          ) : (
            <>
              <ViewLink view={{ screen: 'checks', path: ['unchecked'] }}>
                {counted(codes.length, 'check')}
              </ViewLink>{' '}
              could not run in full.
            </>
          )}
        </p>
      </div>
      {kinds.length > 0 && (
        <ul>
          {kinds.slice(0, KINDS_SHOWN).map(([code, { length }]) => (
            <li key={code} className="truncate">
              <span className="number">{length} ×</span>{' '}
              <ViewLink view={{ screen: 'checks', params: { code } }}>
                {CATALOGUE[code].title}
              </ViewLink>
            </li>
          ))}
          {kinds.length > KINDS_SHOWN && (
            <li className="soft">and {counted(kinds.length - KINDS_SHOWN, 'more kind')}</li>
          )}
        </ul>
      )}
    </section>
  );
}
