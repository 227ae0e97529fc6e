import { UnfoldVertical } from 'lucide-react';
import { useMemo, useState, type CSSProperties, type ReactNode } from 'react';
import { Capped } from '@/components/ui/Capped';
import { lineDiff, type DiffBlock, type DiffLine } from './line-diff';
import styles from './TextDiff.module.css';

const LINES_SHOWN = 40;
const LOOKS = {
  same: { sign: '', tone: undefined, Mark: 'span' },
  removed: { sign: '−', tone: 'danger', Mark: 'del' },
  added: { sign: '+', tone: 'ok', Mark: 'ins' },
} as const;

interface TextDiffProps {
  before: string;
  after: string;
  label: string;
}

/** Two texts line by line, with the changed words marked and what is unchanged folded away. */
export function TextDiff({ before, after, label }: TextDiffProps): ReactNode {
  const blocks = useMemo(() => lineDiff(before, after), [before, after]);
  return (
    <div className={styles.diff} role="group" aria-label={label}>
      {blocks.map((block, index) => (
        <Block key={index} {...block} />
      ))}
    </div>
  );
}

function Block({ lines, isFolded }: DiffBlock): ReactNode {
  const [isOpened, setOpened] = useState(false);
  if (isFolded && !isOpened) {
    return (
      <button type="button" className={styles.fold} onClick={() => setOpened(true)}>
        <UnfoldVertical />
        {lines.length.toLocaleString('en-US')} unchanged lines
      </button>
    );
  }
  return (
    <Capped items={lines} limit={LINES_SHOWN}>
      {(shown) => shown.map((line, index) => <Line key={index} {...line} />)}
    </Capped>
  );
}

/** A line that wraps goes on under its own start, so that nesting stays readable. */
function hanging(parts: DiffLine['parts']): CSSProperties {
  const indent = Math.max(
    0,
    parts
      .map(({ text }) => text)
      .join('')
      .search(/[^ ]/),
  );
  return { paddingLeft: `${indent}ch`, textIndent: `-${indent}ch` };
}

function Line({ side, parts }: DiffLine): ReactNode {
  const { sign, tone, Mark } = LOOKS[side];
  return (
    <div className={styles.line} data-tone={tone}>
      <span className={styles.sign}>{sign}</span>
      <code className="prose" style={hanging(parts)}>
        {parts.map(({ text, isChanged }, index) =>
          isChanged ? <Mark key={index}>{text}</Mark> : text,
        )}
      </code>
    </div>
  );
}
