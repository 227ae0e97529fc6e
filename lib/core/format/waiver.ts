import { z } from 'zod';
import { integer } from './values';

export const WAIVERS_PATH = 'waivers.jsonl';

export const waiverSchema = z.looseObject({
  code: z.string().min(1, 'must not be empty'),
  // Imported tasks have ids such as "17", which are easily written without their quotes.
  subject: z.union([z.string(), integer.transform(String)], 'must be text'),
  reason: z.string().regex(/\S/, 'must not be empty'),
});
export type Waiver = z.infer<typeof waiverSchema>;
