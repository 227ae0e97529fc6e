import { useContext, type ReactNode } from 'react';
import { Card, Section } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import { JsonTree } from '@/components/values/JsonTree';
import type {
  ConflictExplanation,
  Explanation,
  GuardExplanation,
  KeyExplanation,
} from '@/lib/core/episodes/explain';
import type { EpisodeEvent } from '@/lib/core/format/episode';
import { valueText } from '@/lib/core/format/values';
import { useSummary } from '@/lib/state/release-context';
import { IdLink, RecordLink } from './links';
import { versionLabel } from './RowDiffCard';
import { StepLink, StepsContext } from './StepLink';

export function StepExplanation({
  event,
  explanation,
}: {
  event: EpisodeEvent;
  explanation: Explanation;
}): ReactNode {
  return (
    <Section title="Why">
      {explanation.kind === 'conflict' && <Conflict actor={event.actor} {...explanation} />}
      {explanation.kind === 'key' && <Key event={event} explanation={explanation} />}
      {explanation.kind === 'guard' && <Guard {...explanation} />}
    </Section>
  );
}

function Conflict({
  actor,
  record,
  expected,
  current,
  moved,
  lastSeen,
}: ConflictExplanation & { actor: string }): ReactNode {
  const mover = useContext(StepsContext).steps[moved?.index ?? -1];
  const fields =
    mover?.diffs.find(({ table }) => table === record.table)?.fields.map(({ column }) => column) ??
    [];
  return (
    <Card padded>
      <p>
        The call expected <RecordLink record={record} /> at{' '}
        {expected === null ? 'another version' : `v${valueText(expected)}`}
        {current !== null && `, but it was at ${versionLabel(current)}`}.
      </p>
      <p>
        {moved && mover ? (
          <>
            <strong>{mover.event.actor}</strong> moved it
            {moved.version !== null && ` to ${versionLabel(moved.version)}`}{' '}
            {mover.event.type === 'call' && 'at '}
            <StepLink index={moved.index} />
            {fields.length > 0 && `, changing ${fields.join(', ')}`}.
          </>
        ) : (
          'No event in this episode changed it.'
        )}{' '}
        {lastSeen ? (
          <>
            <strong>{actor}</strong> last read it at <StepLink index={lastSeen.index} />
            {lastSeen.version !== null && `, as ${versionLabel(lastSeen.version)}`}.
          </>
        ) : (
          <>
            The log holds no read of it by <strong>{actor}</strong>.
          </>
        )}
      </p>
    </Card>
  );
}

function Key({
  event,
  explanation: { key, firstUse, differing },
}: {
  event: EpisodeEvent;
  explanation: KeyExplanation;
}): ReactNode {
  const first = useContext(StepsContext).steps[firstUse ?? -1]?.event;
  const name =
    key === null ? (
      'Its key'
    ) : (
      <>
        The key <code>{valueText(key)}</code>
      </>
    );
  if (!first || firstUse === undefined) {
    return (
      <Card padded>
        <p>
          {name} was not used earlier in this episode, so the environment knew it from elsewhere.
        </p>
      </Card>
    );
  }
  const difference =
    first.tool === event.tool
      ? `with another ${differing.join(' and ') || 'call'}`
      : `for ${first.tool ?? 'another tool'}`;
  return (
    <Card padded>
      <p>
        {name} was first used at <StepLink index={firstUse} />
        {event.outcome === 'key_reused' && `, ${difference}`}. That call ended as{' '}
        <code>{first.outcome}</code>
        {first.dropped && ', and its response was lost'}.{' '}
        {event.outcome === 'replayed'
          ? 'This retry got its stored result.'
          : 'A different call needs a new key.'}
      </p>
    </Card>
  );
}

function Guard({ rejection, rules }: GuardExplanation): ReactNode {
  const { policies } = useSummary();
  const head = (
    <>
      <span className="soft">This guard was false:</span>
      <code className="prose">{rejection.require}</code>
    </>
  );
  return (
    <Card head={head}>
      <Table label="What the guard saw" loose>
        {rejection.values.map(({ expression, value }) => (
          <tr key={expression}>
            <td>
              <code>{expression}</code>
            </td>
            <td>
              <JsonTree value={value} openLevels={0} />
            </td>
          </tr>
        ))}
        {rules.map(({ rule, policy }) => (
          <tr key={rule}>
            <td colSpan={2} className="soft">
              The rule <code>{rule}</code> comes from <IdLink kind="policy" id={policy} />,{' '}
              {policies.find(({ id }) => id === policy)?.title}.
            </td>
          </tr>
        ))}
      </Table>
    </Card>
  );
}
