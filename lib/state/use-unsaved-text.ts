import { useEffect, useState } from 'react';
import { z } from 'zod';
import { dropTyping, readTyping, typingKeys, writeTyping } from '@/lib/browser/storage/typing';
import { tryParseJson } from '@/lib/core/format/parse-json';
import { SUBJECTS } from '@/lib/core/release/draft';
import { useRelease } from './release-context';

const typedSchema = z.object({
  text: z.string(),
  /** The saved text that the typing began from. */
  base: z.string(),
  kind: z.enum(SUBJECTS),
  id: z.string(),
});
type Typed = z.infer<typeof typedSchema>;

export interface EditedItem extends Pick<Typed, 'kind' | 'id'> {
  /** Stays the same when the item's id is changed. */
  subject: string;
}

export interface UnsavedText {
  text: string;
  isDirty: boolean;
  /** The item was saved by other means after this typing began, and saving would undo that. */
  isOvertaken: boolean;
  setText: (text: string) => void;
  /** Takes the user's word that this text is to replace the one that overtook it. */
  insist: () => void;
  /** Goes back to the saved text. */
  reset: () => void;
}

function usePrefix(): string {
  return `unsaved.${useRelease().fingerprint}.`;
}

function readTyped(key: string): Typed | undefined {
  return typedSchema.safeParse(tryParseJson(readTyping(key) ?? '')).data;
}

/** An editor's text. What is typed but not yet saved to the draft also survives leaving and reloading. */
export function useUnsavedText({ subject, kind, id }: EditedItem, saved: string): UnsavedText {
  const key = usePrefix() + subject;
  const [typed, setTyped] = useState(() => readTyped(key));
  const [isKept, setKept] = useState(true);

  useEffect(() => {
    if (isKept) return;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener('beforeunload', warn);
    return () => removeEventListener('beforeunload', warn);
  }, [isKept]);

  const keep = (next: Typed | undefined): void => {
    setTyped(next);
    if (!next) dropTyping(key);
    setKept(!next || writeTyping(key, JSON.stringify(next)));
  };
  const isDirty = typed !== undefined && typed.text !== saved;
  return {
    text: typed?.text ?? saved,
    isDirty,
    isOvertaken: isDirty && typed.base !== saved,
    setText: (text) =>
      keep(text === saved ? undefined : { text, base: typed?.base ?? saved, kind, id }),
    insist: () => keep(typed && { ...typed, base: saved }),
    reset: () => keep(undefined),
  };
}

/** For an item that is deleted, so that its typing is not left behind. */
export function useDropUnsaved(): (subject: string) => void {
  const prefix = usePrefix();
  return (subject) => dropTyping(prefix + subject);
}

/** The items of this release with typing that is not in the draft. */
export function useUnsavedItems(): EditedItem[] {
  const prefix = usePrefix();
  return typingKeys(prefix).flatMap((key) => {
    const typed = readTyped(key);
    return typed ? [{ subject: key.slice(prefix.length), kind: typed.kind, id: typed.id }] : [];
  });
}
