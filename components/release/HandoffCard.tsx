import { NotebookPen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Card } from '@/components/ui/Page';
import { omit } from '@/lib/core/collections';
import type { Handoff } from '@/lib/core/format/handoff';
import { valueText } from '@/lib/core/format/values';
import { episodeView } from '@/lib/state/views';
import { FindingsAbout } from './findings/FindingNotices';
import styles from './HandoffCard.module.css';
import { LinkedJson, LinkedText } from './linked-values';
import { ViewLink } from './links';

export function HandoffCard({ handoff }: { handoff: Handoff }): ReactNode {
  const { manifest, episode_id: episodeId } = handoff;
  const { goal, status, next_safe_action: next } = manifest;
  const head = (
    <>
      <NotebookPen className="faint" />
      <strong>{handoff.handoff_id}</strong>
      {status && (
        <Badge tone={status === 'blocked' ? 'warn' : 'neutral'}>
          {valueText(status).replaceAll('_', ' ')}
        </Badge>
      )}
      <span className="grow" />
      {episodeId && <ViewLink view={episodeView(episodeId, handoff.seq)}>{episodeId}</ViewLink>}
    </>
  );
  return (
    <Card head={head} padded>
      <FindingsAbout kind="handoff" subject={handoff.handoff_id} />
      {goal && <LinkedText>{valueText(goal)}</LinkedText>}
      {next && (
        <p className="soft">
          <span className="faint">Next safe action:</span> {valueText(next)}
        </p>
      )}
      <details className={styles.details}>
        <summary>The whole note</summary>
        <LinkedJson value={omit(manifest, ['goal', 'status', 'next_safe_action'])} />
      </details>
    </Card>
  );
}
