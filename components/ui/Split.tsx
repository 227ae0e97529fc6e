import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import styles from './Split.module.css';

interface SplitProps {
  first: ReactNode;
  second: ReactNode;
  /** The first pane's starting size, such as `30%`. */
  firstSize: string;
  label: string;
  /** One pane above the other. */
  vertical?: boolean;
}

export function Split({ first, second, firstSize, label, vertical }: SplitProps): ReactNode {
  return (
    <Group className={styles.group} orientation={vertical ? 'vertical' : 'horizontal'}>
      <Panel className={styles.pane} defaultSize={firstSize} minSize={vertical ? '80px' : '160px'}>
        {first}
      </Panel>
      <Separator className={styles.separator} aria-label={label} />
      <Panel className={styles.pane} minSize={vertical ? '80px' : '260px'}>
        {second}
      </Panel>
    </Group>
  );
}
