import { useState, type ReactNode } from 'react';
import { FieldDiffTable } from '@/components/diff/FieldDiffTable';
import { Answered } from '@/components/release/Answered';
import { ViewLink } from '@/components/release/links';
import { versionLabel } from '@/components/release/RowDiffCard';
import { stepLabel } from '@/components/release/StepLink';
import { Badge } from '@/components/ui/Badge';
import { Capped } from '@/components/ui/Capped';
import { Card, Section } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import type { Moment } from '@/lib/core/episodes/moment';
import { runLabel } from '@/lib/core/episodes/play-name';
import type { RowVersion } from '@/lib/core/episodes/state-at';
import type { RecordAddress } from '@/lib/core/records/record';
import { fieldsBetween } from '@/lib/core/records/row-diff';
import { useAnswer } from '@/lib/state/use-answer';
import { episodeView } from '@/lib/state/views';

const SHOWN = 12;

export function RecordHistory({
  address: { table, key },
  moment,
}: {
  address: RecordAddress;
  moment: Moment;
}): ReactNode {
  const history = useAnswer('rowHistory', { table, key, episodeId: moment.episodeId });
  return (
    <Section title="Versions" note={`In ${runLabel(moment.episodeId)}`}>
      <Answered answer={history}>
        {(versions) =>
          versions.length === 0 ? (
            <p className="faint">This episode never changes it.</p>
          ) : (
            <Versions versions={versions} moment={moment} />
          )
        }
      </Answered>
    </Section>
  );
}

function Versions({ versions, moment }: { versions: RowVersion[]; moment: Moment }): ReactNode {
  const shownNow = versions.findLastIndex(({ madeBy }) => !madeBy || madeBy.seq <= moment.seq);
  const [from, setFrom] = useState(0);
  const [to, setTo] = useState(versions.length - 1);
  const [older, newer] = [versions[from], versions[to]];
  const fields = fieldsBetween(older?.row ?? null, newer?.row ?? null);

  return (
    <>
      <Card>
        <Capped items={versions} limit={SHOWN}>
          {(shown) => (
            <Table label="Versions" headings={['From', 'To', 'Version', 'Made by']} loose>
              {shown.map(({ version, madeBy }, index) => (
                <tr key={index}>
                  <td>
                    <input
                      type="radio"
                      name="from"
                      aria-label={`From ${versionLabel(version)}`}
                      checked={index === from}
                      onChange={() => setFrom(index)}
                    />
                  </td>
                  <td>
                    <input
                      type="radio"
                      name="to"
                      aria-label={`To ${versionLabel(version)}`}
                      checked={index === to}
                      onChange={() => setTo(index)}
                    />
                  </td>
                  <td>
                    <code>{versionLabel(version)}</code>{' '}
                    {index === shownNow && <Badge tone="accent">shown</Badge>}
                  </td>
                  <td>
                    {madeBy ? (
                      <ViewLink view={episodeView(moment.episodeId, madeBy.seq)}>
                        {madeBy.actor}, {stepLabel(madeBy)}
                      </ViewLink>
                    ) : (
                      <span className="faint">the snapshot</span>
                    )}
                  </td>
                </tr>
              ))}
            </Table>
          )}
        </Capped>
      </Card>
      <Card role="group" aria-label="Difference between the versions" padded={fields.length === 0}>
        {fields.length === 0 ? (
          <span className="faint">No field differs.</span>
        ) : (
          <FieldDiffTable
            fields={fields}
            sides={[versionLabel(older?.version), versionLabel(newer?.version)]}
          />
        )}
      </Card>
    </>
  );
}
