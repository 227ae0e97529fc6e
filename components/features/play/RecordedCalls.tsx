import { FastForward } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { Badge } from '@/components/ui/Badge';
import { Button } from '@/components/ui/Button';
import { Capped } from '@/components/ui/Capped';
import { Checkbox } from '@/components/ui/Field';
import { Card, Section } from '@/components/ui/Page';
import { AGENT } from '@/lib/core/format/episode';
import { counted } from '@/lib/core/words';
import type { Moves } from '@/lib/state/play';
import type { UnplayedCall } from './fork';
import { textsOf } from './form-values';
import styles from './Play.module.css';

const CALLS_SHOWN = 8;
const NOTES = { replaced: 'replaced by yours', passed: 'left out' };

interface RecordedCallsProps {
  unplayed: UnplayedCall[];
  onPlay: (calls: Moves['calls']) => void;
}

/** The rest of a fork's recording. Exactly the ticked calls are played. */
export function RecordedCalls({ unplayed, onPlay }: RecordedCallsProps): ReactNode {
  const [ticks, setTicks] = useState<Record<number, boolean>>({});
  const isTicked = ({ call, state }: UnplayedCall): boolean =>
    ticks[call.recorded] ?? state === 'next';
  const ticked = unplayed.filter(isTicked).map(({ call }) => call);
  if (unplayed.length === 0) return null;

  const row = (one: UnplayedCall): ReactNode => {
    const { tool, args, actor, recorded } = one.call;
    const values = Object.values(textsOf(args)).join(', ');
    return (
      <div key={recorded} className={styles.recorded} title={`${tool}(${values})`}>
        <Checkbox checked={isTicked(one)} onChange={(is) => setTicks({ ...ticks, [recorded]: is })}>
          {actor !== AGENT && `${actor ?? ''}: `}
          <code>{tool}</code> <span className={styles.hint}>{values}</span>
        </Checkbox>
        {one.state !== 'next' && <Badge>{NOTES[one.state]}</Badge>}
      </div>
    );
  };
  return (
    <Section title="Rest of the recording">
      <Card padded>
        <div className="stack">
          <Capped items={unplayed} limit={CALLS_SHOWN}>
            {(shown) => shown.map(row)}
          </Capped>
          {ticked.length > 0 && (
            <Button icon={FastForward} onClick={() => onPlay(ticked)}>
              Play the next {counted(ticked.length, 'call')} as recorded
            </Button>
          )}
        </div>
      </Card>
    </Section>
  );
}
