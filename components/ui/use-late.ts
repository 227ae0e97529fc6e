import { useEffect, useState } from 'react';

const PATIENCE_MS = 250;

/**
 * True once `isOn` has held for a while, so that a quick answer shows no flash of waiting.
 * A delayed CSS animation would have the browser paint its element afresh at once, and twice.
 */
export function useLate(isOn: boolean): boolean {
  const [isLate, setLate] = useState(false);
  useEffect(() => {
    if (!isOn) return;
    const timer = setTimeout(() => setLate(true), PATIENCE_MS);
    return () => {
      clearTimeout(timer);
      setLate(false);
    };
  }, [isOn]);
  return isOn && isLate;
}
