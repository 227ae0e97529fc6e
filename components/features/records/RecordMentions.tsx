import type { ReactNode } from 'react';
import { Answered } from '@/components/release/Answered';
import { EpisodeLinks } from '@/components/release/EpisodeLinks';
import { HandoffCard } from '@/components/release/HandoffCard';
import { IdLink, ViewLink } from '@/components/release/links';
import { Capped } from '@/components/ui/Capped';
import { Card, Section } from '@/components/ui/Page';
import { momentName } from '@/lib/core/episodes/moment';
import type { RecordAddress } from '@/lib/core/records/record';
import { formatCount } from '@/lib/core/words';
import { useAnswer } from '@/lib/state/use-answer';
import { recordView } from '@/lib/state/views';
import styles from './Records.module.css';

const SHOWN = 8;
const HOW = { changed: 'changes it', named: 'names it', seen: 'has it in a result' };

export function RecordMentions({ address: { table, key } }: { address: RecordAddress }): ReactNode {
  return (
    <Answered answer={useAnswer('mentionsOf', { table, key }, { priority: 'summary' })}>
      {({ tasks, episodes, handoffs, partial }) => (
        <>
          {tasks.length > 0 && (
            <Section title="Tasks" note={formatCount(tasks.length)}>
              <Card>
                <Capped items={tasks} limit={SHOWN}>
                  {(shown) => (
                    <ul>
                      {shown.map(({ id, instruction, how }, index) => (
                        <li key={index} className={styles.related} title={instruction}>
                          <IdLink kind="task" id={id} />
                          <span className="truncate faint grow">in its {how.join(', ')}</span>
                        </li>
                      ))}
                    </ul>
                  )}
                </Capped>
              </Card>
            </Section>
          )}
          {(episodes.length > 0 || partial) && (
            <Section
              title="Episodes"
              note={`${formatCount(episodes.length)}${partial ? ' among the first events that hold this key' : ''}`}
            >
              <EpisodeLinks
                episodes={episodes.map(({ summary, seq, how }) => ({
                  summary,
                  seq,
                  note:
                    how === 'changed' ? (
                      <>
                        {HOW[how]}:{' '}
                        <ViewLink
                          view={recordView(
                            { table, key },
                            momentName({ episodeId: summary.id, seq, agentView: false }),
                          )}
                        >
                          versions
                        </ViewLink>
                      </>
                    ) : (
                      HOW[how]
                    ),
                }))}
              />
            </Section>
          )}
          {handoffs.length > 0 && (
            <Section title="Handoff notes" note={formatCount(handoffs.length)}>
              <Capped items={handoffs} limit={SHOWN}>
                {(shown) =>
                  shown.map((handoff, index) => <HandoffCard key={index} handoff={handoff} />)
                }
              </Capped>
            </Section>
          )}
          {tasks.length + episodes.length + handoffs.length === 0 && !partial && (
            <p className="faint">No task, episode or handoff note mentions this record.</p>
          )}
        </>
      )}
    </Answered>
  );
}
