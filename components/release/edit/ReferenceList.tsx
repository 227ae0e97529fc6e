import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import type { Reference, ReferenceGroup } from '@/lib/core/edit/references';
import type { FileKind } from '@/lib/core/format/manifest';
import { counted, formatCount } from '@/lib/core/words';
import { fileView } from '@/lib/state/views';
import { IdLink, ViewLink } from '../links';
import styles from './Edit.module.css';

const PLACES_SHOWN = 6;
const NOUNS: Partial<Record<FileKind, [one: string, many?: string]>> = {
  tasks: ['task'],
  policy: ['policy', 'policies'],
  waivers: ['waiver'],
  handoffs: ['handoff note'],
  episodes: ['episode'],
  events: ['event'],
};

interface ReferenceListProps {
  groups: readonly ReferenceGroup[];
  /** Shows each place with the id that it has and the one that it gets. */
  swap?: { from: string; to: string } | undefined;
  /** Only the counts show at first. */
  closed?: boolean;
}

/** What refers to an id, file by file. */
export function ReferenceList({ groups, swap, closed }: ReferenceListProps): ReactNode {
  return groups.map((group) => {
    const { kind, file, count, places } = group;
    return (
      <details key={file} className={styles.group} open={!closed}>
        <summary>
          <ChevronRight />
          <span className="number">{counted(count, ...(NOUNS[kind] ?? ['line']))}</span>
          <span className="faint truncate grow">in {file}</span>
        </summary>
        <div className={styles.places}>
          <Capped items={places} limit={PLACES_SHOWN}>
            {(shown) => (
              <ul aria-label={file}>
                {shown.map((place, index) => (
                  <li key={index}>
                    <span className="truncate">
                      <PlaceLink group={group} place={place} />
                    </span>
                    <code className="faint truncate">{place.fields.join(', ')}</code>
                    {swap && <Swap {...swap} />}
                  </li>
                ))}
                {shown.length === places.length && count > places.length && (
                  <li className="faint number">and {formatCount(count - places.length)} more</li>
                )}
              </ul>
            )}
          </Capped>
        </div>
      </details>
    );
  });
}

export function Swap({ from, to }: { from: string; to: string }): ReactNode {
  return (
    <code className={`${styles.swap} truncate`}>
      <del data-tone="danger">{from}</del> → <ins data-tone="ok">{to}</ins>
    </code>
  );
}

function PlaceLink({ group, place }: { group: ReferenceGroup; place: Reference }): ReactNode {
  const { id, line } = place;
  if (id !== undefined)
    return <IdLink kind={group.kind === 'policy' ? 'policy' : 'task'} id={id} />;
  if (line === undefined) return <span className="faint">in the draft</span>;
  return <ViewLink view={fileView(group.file, line)}>line {formatCount(line)}</ViewLink>;
}
