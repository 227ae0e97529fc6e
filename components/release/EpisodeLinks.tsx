import type { ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import { Card } from '@/components/ui/Page';
import { Table } from '@/components/ui/Table';
import type { EpisodeSummary } from '@/lib/core/release/episode-log';
import { episodeView } from '@/lib/state/views';
import { VerdictBadge } from './badges';
import { ViewLink } from './links';

const SHOWN = 8;

export interface EpisodeLink {
  summary: EpisodeSummary;
  seq?: number;
  note: ReactNode;
}

export function EpisodeLinks({ episodes }: { episodes: readonly EpisodeLink[] }): ReactNode {
  return (
    <Card>
      <Capped items={episodes} limit={SHOWN}>
        {(shown) => (
          <Table label="Episodes" loose>
            {shown.map(({ summary, seq, note }) => (
              <tr key={summary.id}>
                <td>
                  <ViewLink view={episodeView(summary.id, seq)}>{summary.id}</ViewLink>
                </td>
                <td className="faint">{note}</td>
                <td style={{ textAlign: 'right' }}>
                  <VerdictBadge passed={summary.passed} />
                </td>
              </tr>
            ))}
          </Table>
        )}
      </Capped>
    </Card>
  );
}
