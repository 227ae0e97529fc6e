import { useCallback, useLayoutEffect, useRef } from 'react';

/** A handler that is always the same function, so that what it is handed to need not be drawn again. */
export function useSteady<Given extends unknown[]>(
  handler: (...given: Given) => void,
): (...given: Given) => void {
  const latest = useRef(handler);
  useLayoutEffect(() => {
    latest.current = handler;
  });
  return useCallback((...given) => latest.current(...given), []);
}
