import { useCallback, useLayoutEffect, useState, type RefObject } from 'react';

export interface Viewport {
  scrollTop: number;
  height: number;
}

export function useViewport(scroller: RefObject<HTMLElement | null>): {
  viewport: Viewport;
  measure: () => void;
} {
  const [scrollTop, setScrollTop] = useState(0);
  const [height, setHeight] = useState(0);
  const measure = useCallback(() => {
    setScrollTop(scroller.current?.scrollTop ?? 0);
    setHeight(scroller.current?.clientHeight ?? 0);
  }, [scroller]);
  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element) return;
    const observer = new ResizeObserver(measure);
    observer.observe(element);
    element.addEventListener('scroll', measure, { passive: true });
    measure();
    return () => {
      observer.disconnect();
      element.removeEventListener('scroll', measure);
    };
  }, [scroller, measure]);
  return { viewport: { scrollTop, height }, measure };
}
