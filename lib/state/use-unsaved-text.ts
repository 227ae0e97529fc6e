import { useEffect, useState } from 'react';
import { readLocal, writeLocal } from '@/lib/browser/storage/local';
import { useRelease } from './release-context';

export interface UnsavedText {
  text: string;
  isDirty: boolean;
  setText: (text: string) => void;
  /** Goes back to the saved text. */
  reset: () => void;
}

/** An editor's text. What is typed but not yet saved to the draft also survives leaving and reloading. */
export function useUnsavedText(subject: string, saved: string): UnsavedText {
  const key = `unsaved.${useRelease().fingerprint}.${subject}`;
  const [typed, setTyped] = useState(() => readLocal(key));
  const [isKept, setKept] = useState(true);

  useEffect(() => {
    if (isKept) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isKept]);

  const keep = (text: string | null): void => {
    setTyped(text);
    setKept(writeLocal(key, text) || text === null);
  };
  return {
    text: typed ?? saved,
    isDirty: typed !== null && typed !== saved,
    setText: (text) => keep(text === saved ? null : text),
    reset: () => keep(null),
  };
}

export function useHasUnsavedText(subject: string): boolean {
  return readLocal(`unsaved.${useRelease().fingerprint}.${subject}`) !== null;
}
