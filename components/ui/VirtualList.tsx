import { useVirtualizer } from '@tanstack/react-virtual';
import { useLayoutEffect, useReducer, useRef, type ReactNode } from 'react';
import styles from './VirtualList.module.css';

interface VirtualListProps<T> {
  label: string;
  items: readonly T[];
  rowHeight: number;
  /** The index to keep in view. */
  current?: number;
  children: (item: T, index: number) => ReactNode;
}

export function VirtualList<T>({
  label,
  items,
  rowHeight,
  current = -1,
  children,
}: VirtualListProps<T>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
  });
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  useLayoutEffect(() => {
    if (current < 0 || !scroller.current) return;
    virtualizer.scrollToIndex(current);
    const { scrollTop } = scroller.current;
    if (scrollTop === virtualizer.scrollOffset) return;
    // It would hear of the scroll only in the next frame, and this one would show no rows.
    virtualizer.scrollOffset = scrollTop;
    redraw();
  }, [current, virtualizer]);

  return (
    <div ref={scroller} className={styles.scroller}>
      <ul aria-label={label} style={{ height: virtualizer.getTotalSize() }}>
        {virtualizer.getVirtualItems().map(({ index, start }) => (
          <li
            key={index}
            aria-setsize={items.length}
            aria-posinset={index + 1}
            style={{ height: rowHeight, top: start }}
          >
            {children(items[index] as T, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
