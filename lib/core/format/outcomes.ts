import { z } from 'zod';

export const OUTCOMES = [
  'applied',
  'read',
  'replayed',
  'conflict',
  'rejected',
  'not_found',
  'key_reused',
  'invalid',
  'error',
] as const;
export type Outcome = (typeof OUTCOMES)[number];

export function isOutcome(word: string): word is Outcome {
  return (OUTCOMES as readonly string[]).includes(word);
}

/** One of `OUTCOMES`, or another tool's word that the mapping does not translate. */
export const outcomeWord = z.string().meta({ examples: [...OUTCOMES] });
