import {
  CircleCheck,
  CircleHelp,
  CircleX,
  ClipboardCheck,
  Minus,
  type LucideIcon,
} from 'lucide-react';
import { Fragment, type ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { ViewLink } from '@/components/release/links';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { EmptyState, Notice } from '@/components/ui/Feedback';
import { Checkbox } from '@/components/ui/Field';
import { Card, PageBody, Section } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import type { Tone } from '@/components/ui/tone';
import {
  countByStatus,
  statusText,
  type Requirement,
  type Status,
} from '@/lib/core/acceptance/requirement';
import type { SpecReview } from '@/lib/core/acceptance/review-spec';
import { jsonEqual } from '@/lib/core/format/json';
import { tryParseJson } from '@/lib/core/format/parse-json';
import { counted } from '@/lib/core/words';
import { placeView } from '@/lib/state/checks';
import { useSummary } from '@/lib/state/release-context';
import { setParams, useParam } from '@/lib/state/router';
import { useAnswer } from '@/lib/state/use-answer';
import { startSpec } from '@/lib/state/working-spec';
import styles from './Design.module.css';
import { Problems } from './Preview';

const LOOKS: Record<Status, { tone: Tone; icon: LucideIcon; label: string }> = {
  unmet: { tone: 'danger', icon: CircleX, label: 'Unmet' },
  met: { tone: 'ok', icon: CircleCheck, label: 'Met' },
  unchecked: { tone: 'warn', icon: CircleHelp, label: 'Unchecked' },
};
const NO_REQUIREMENT = { tone: 'neutral', icon: Minus, label: 'Ignored' } as const;

export function Acceptance({ review }: { review: SpecReview }): ReactNode {
  const { spec } = review;
  const answer = useAnswer('acceptance', spec ? { spec } : null, {
    priority: 'summary',
    keepPrevious: true,
  });
  if (!spec) return <Problems review={review} />;
  return (
    <PageBody>
      <OwnSpecOffer review={review} />
      <Answered answer={answer}>
        {(requirements) =>
          requirements.length > 0 ? (
            <Results requirements={requirements} isStale={answer.loading} />
          ) : (
            <EmptyState icon={ClipboardCheck} title="Nothing is asked for yet">
              Each thing that the spec says becomes a row here, measured from the open release.
            </EmptyState>
          )
        }
      </Answered>
    </PageBody>
  );
}

function OwnSpecOffer({ review }: { review: SpecReview }): ReactNode {
  const own = useAnswer('ownSpec', {}).data;
  if (typeof own !== 'string' || jsonEqual(tryParseJson(own), review.value)) return null;
  return (
    <Notice actions={<Button onClick={() => startSpec(own)}>Use its spec</Button>}>
      This release carries a spec of its own, which differs from yours.
    </Notice>
  );
}

function Results({
  requirements,
  isStale,
}: {
  requirements: Requirement[];
  isStale: boolean;
}): ReactNode {
  const { name } = useSummary();
  const onlyOpen = useParam('only') === 'open';
  const [tone, verdict] = verdictOf(requirements);
  const shown = requirements.filter(
    ({ status, steering }) => !onlyOpen || (status !== 'met' && !steering),
  );
  const filter = (
    <Checkbox
      checked={onlyOpen}
      onChange={(only) => setParams({ only: only ? 'open' : undefined }, { replace: true })}
    >
      Hide what is met
    </Checkbox>
  );
  return (
    <>
      <div role="status">
        <Notice tone={tone}>
          <strong>{name}</strong> {verdict}{' '}
          <span className="soft">({statusText(requirements)})</span>
        </Notice>
      </div>
      <Section title="Asked against delivered" actions={filter}>
        <Card className={styles.acceptance} aria-busy={isStale}>
          <Table
            loose
            label="Asked against delivered"
            headings={['Result', 'Field', 'Asked', 'Delivered']}
          >
            {shown.map((requirement) => (
              <Row key={JSON.stringify(requirement.path)} {...requirement} />
            ))}
          </Table>
        </Card>
      </Section>
    </>
  );
}

function verdictOf(requirements: readonly Requirement[]): [Tone, string] {
  const { met, unmet, unchecked } = countByStatus(requirements);
  if (unmet > 0) return ['danger', `falls short of ${counted(unmet, 'requirement')}.`];
  if (unchecked > 0) {
    return [
      'warn',
      `cannot be said to meet the spec: ${counted(unchecked, 'requirement')} could not be measured.`,
    ];
  }
  return met > 0
    ? ['ok', 'meets the spec.']
    : ['neutral', 'is asked for nothing that can be measured.'];
}

function Row({ status, steering, path, asked, delivered, place }: Requirement): ReactNode {
  const { tone, icon, label } = steering ? NO_REQUIREMENT : LOOKS[status];
  return (
    <tr>
      <td>
        <Badge tone={tone} icon={icon} title={label}>
          {label}
        </Badge>
      </td>
      <th scope="row" className="mono">
        {path.map((step, depth) => (
          <span key={depth} className={depth < path.length - 1 ? 'faint' : undefined}>
            {String(step)
              .split(/(?<=\.)/)
              .map((part, at) => (
                <Fragment key={at}>
                  {at > 0 && <wbr />}
                  {part}
                </Fragment>
              ))}
            {depth < path.length - 1 && '.'}
            <wbr />
          </span>
        ))}
      </th>
      <td>{asked}</td>
      <td className={status === 'unchecked' ? 'faint' : undefined}>
        {place ? <ViewLink view={placeView(place)}>{delivered}</ViewLink> : delivered}
      </td>
    </tr>
  );
}
