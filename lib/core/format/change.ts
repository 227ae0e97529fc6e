import { z } from 'zod';
import { integer, jsonObject, key } from './values';

export const changeSchema = z.looseObject({
  table: z.string().describe('The table that holds the row.'),
  key: key.describe("The row's key. A list for a composite key."),
  op: z.enum(['insert', 'update', 'delete']).default('update'),
  set: jsonObject.default({}).describe('New values by column. Never the version column.'),
  upsert: z.boolean().nullish().describe('An update inserts the row where it is missing.'),
});
export type Change = z.infer<typeof changeSchema>;

export const expectedChangeSchema = changeSchema
  .extend({ key: key.optional().describe('An insert may leave it out, to match any new row.') })
  .refine((change) => change.key !== undefined || change.op === 'insert', {
    path: ['key'],
    error: 'is missing: only an insert may leave it out',
  });
export type ExpectedChange = z.infer<typeof expectedChangeSchema>;

export const eventChangeSchema = changeSchema.extend({
  previous_version: integer.nullish(),
  resulting_version: integer.nullish(),
  /** Old values, where another tool's log states them. */
  from: jsonObject.optional(),
  /** Worked out from a call's result by an importer. The environment did not log it. */
  derived: z.boolean().optional(),
});
export type EventChange = z.infer<typeof eventChangeSchema>;

/** A line of an expected-state file, or of an episode's `end_rows`. */
export const targetRowSchema = z.looseObject({
  table: z.string(),
  key: key.optional(),
  row: jsonObject.nullable(),
});
export type TargetRow = z.infer<typeof targetRowSchema>;
