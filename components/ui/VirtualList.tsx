import { defaultRangeExtractor, useVirtualizer, type Range } from '@tanstack/react-virtual';
import { useCallback, useLayoutEffect, useRef, type ReactNode } from 'react';
import styles from './VirtualList.module.css';

interface VirtualListProps<T> {
  label: string;
  items: readonly T[];
  rowHeight: number;
  /** The index to keep in view. */
  current?: number;
  children: (item: T, index: number) => ReactNode;
}

/** A scroll is heard a frame late, so the rows that a jump will bring into view are drawn with it. */
function rowsToDraw(range: Range, current: number): number[] {
  const { startIndex, endIndex } = range;
  const inView = defaultRangeExtractor(range);
  if (current < 0 || inView.includes(current)) return inView;
  const span = endIndex - startIndex;
  const first = current < startIndex ? current : Math.max(0, current - span);
  const coming = defaultRangeExtractor({ ...range, startIndex: first, endIndex: first + span });
  return [...new Set([...inView, ...coming])].sort((left, right) => left - right);
}

export function VirtualList<T>({
  label,
  items,
  rowHeight,
  current = -1,
  children,
}: VirtualListProps<T>): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const rangeExtractor = useCallback((range: Range) => rowsToDraw(range, current), [current]);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeight,
    overscan: 4,
    rangeExtractor,
  });
  useLayoutEffect(() => {
    if (current >= 0) virtualizer.scrollToIndex(current);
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
