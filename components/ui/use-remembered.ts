import { useState } from 'react';

const MAX_REMEMBERED = 200;
const memory = new Map<string, unknown>();

export function recall(key: string): unknown {
  return memory.get(key);
}

export function remember(key: string, value: unknown): void {
  memory.delete(key);
  memory.set(key, value);
  if (memory.size > MAX_REMEMBERED) memory.delete(memory.keys().next().value ?? '');
}

/** State that is still there when the user comes Back to it. It lasts until the page closes. */
export function useRemembered<T>(key: string, initial: T): [T, (value: T) => void] {
  const [value, setValue] = useState(() => (recall(key) as T | undefined) ?? initial);
  const keep = (next: T): void => {
    remember(key, next);
    setValue(next);
  };
  return [value, keep];
}
