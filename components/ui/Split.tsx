import type { ReactNode } from 'react';
import { Group, Panel, Separator } from 'react-resizable-panels';
import styles from './Split.module.css';

interface SplitProps {
  first: ReactNode;
  second: ReactNode;
  /** The first pane's starting width, such as `30%`. */
  firstSize: string;
  label: string;
}

export function Split({ first, second, firstSize, label }: SplitProps): ReactNode {
  return (
    <Group className={styles.group}>
      <Panel className={styles.pane} defaultSize={firstSize} minSize="180px">
        {first}
      </Panel>
      <Separator className={styles.separator} aria-label={label} />
      <Panel className={styles.pane} minSize="260px">
        {second}
      </Panel>
    </Group>
  );
}
