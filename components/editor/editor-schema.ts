import { z } from 'zod';

/** A shape of the format, in the dialect of JSON Schema that Monaco knows best. */
export function editorSchema(shape: z.ZodType): object {
  return z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any', target: 'draft-7' });
}
