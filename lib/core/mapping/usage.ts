import type { Episode } from '../format/episode';
import type { JsonObject } from '../format/json';
import { valueAmong } from './fields';

const TOTAL = 'tokens total_tokens total_token_count';
/** Anthropic counts cached input apart from `input_tokens`. OpenAI's `cached_tokens` are part of it. */
const PARTS = [
  'input_tokens prompt_tokens prompt_token_count',
  'cache_read_input_tokens',
  'cache_creation_input_tokens',
  'output_tokens completion_tokens candidates_token_count',
];
const COST = 'cost_usd total_cost_usd cost total_cost';

/** An episode's tokens and cost, under the names that the usual model APIs give them. */
export function usageOf({ usage }: Episode): { tokens: number | null; costUsd: number | null } {
  if (!usage) return { tokens: null, costUsd: null };
  const stated = Object.entries(usage).filter(([, value]) => typeof value === 'number');
  const numbers = Object.fromEntries(stated) as JsonObject;
  const among = (names: string): number | null =>
    (valueAmong(numbers, names) as number | undefined) ?? null;
  const sum = (): number | null => {
    const parts = PARTS.flatMap((names) => among(names) ?? []);
    return parts.length === 0 ? null : parts.reduce((total, part) => total + part);
  };
  return { tokens: usage.tokens ?? among(TOTAL) ?? sum(), costUsd: usage.cost_usd ?? among(COST) };
}
