import { z } from 'zod';
import { jsonObject, key } from './values';

/** The note itself is kept as written, so that one which breaks its schema can still be read. */
export const handoffSchema = z.looseObject({
  handoff_id: z.string().min(1, 'must not be empty'),
  episode_id: z.string().nullish(),
  seq: z.int().nullish(),
  record: z.looseObject({ table: z.string(), key }).nullish(),
  manifest: jsonObject,
});
export type Handoff = z.infer<typeof handoffSchema>;
