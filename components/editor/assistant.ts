import type { Explanation, Suggestions } from '@/lib/core/authoring/help';

type Asking<Answer> = (text: string, offset: number, signal: AbortSignal) => Promise<Answer | null>;

/** Knows the names that belong at each place of an editor's text. */
export interface Assistant {
  suggest: Asking<Suggestions>;
  explain: Asking<Explanation>;
}
