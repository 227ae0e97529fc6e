import { z } from 'zod';
import { SHARE_RULE, SPEC_COLUMN_TYPES } from './spec';
import { jsonObject, jsonValue, namedMap } from './values';

const expression = z.string().describe('A CEL expression.');
const share = z.number(SHARE_RULE).min(0, SHARE_RULE).max(1, SHARE_RULE);
const weights = namedMap(z.number('must be a weight').min(0, 'must not be negative'));
const templates = z.union(
  [z.string(), z.array(z.string()).min(1, 'must not be empty')],
  'must be a text or a list of them',
);
const choices = z.array(jsonValue).min(1, 'must not be empty');

const BOUNDS_RULE = 'must be [least, most]';
const bound = z.union([z.number(), z.string()], 'must be a number or an expression');
const bounds = z.array(bound, BOUNDS_RULE).length(2, BOUNDS_RULE);

export const rowCountSchema = z.union(
  [
    z.int().min(0, 'must not be negative'),
    z.array(z.int().min(0)).length(2, BOUNDS_RULE),
    weights,
    expression,
  ],
  'must be a number, [least, most], weights as { 1: 3, 2: 1 }, or an expression',
);
export type RowCount = z.infer<typeof rowCountSchema>;

/** The values inside `cases`, `fields` and `list` are checked as they are compiled. */
export const valueFieldsSchema = z.strictObject({
  id: z.string().optional().describe('A pattern, as "INV-######". Each # is a digit.'),
  link: z.string().optional().describe('The table that it points at.'),
  one_of: z
    .union([choices, weights], 'must be a list, or weights as { open: 3, closed: 1 }')
    .optional()
    .describe('A list of values, or values with their weights.'),
  range: bounds.optional().describe('A number from the least to the most.'),
  money: bounds.optional().describe('An amount in whole currency units, written in minor units.'),
  days: bounds.optional().describe('A date this many days from today, or from `from`.'),
  chance: share.optional().describe('True for this share of rows.'),
  fake: z.string().optional().describe('A Faker method, as person.fullName.'),
  text: templates.optional().describe('A template, or a list to choose from, with {holes}.'),
  value: expression.optional(),
  by: expression.optional().describe('Chooses among `cases`.'),
  fields: jsonObject.optional().describe('An object, with a value for each field.'),
  list: jsonValue.optional().describe('A list of `count` such values.'),
  total: z
    .string()
    .optional()
    .describe("In a shared table: counts customers' rows that link here."),

  cases: jsonObject.optional().describe('A value for each result of `by`, and for `else`.'),
  where: expression.optional().describe('Which rows, as `it`, a link or total takes.'),
  sum: expression.optional().describe('What a total adds up for each row, in place of 1.'),
  to: z.string().optional().describe('The column that a link holds, if not the key.'),
  as: z.string().optional().describe('The name of the linked row in expressions.'),
  from: expression.optional().describe('The day that `days` counts from.'),
  weekends: z.boolean().optional().describe('`days` gives Saturdays and Sundays too.'),
  step: z.number().positive('must be above 0').optional().describe('As 5, or 0.01.'),
  skew: z
    .enum(['low', 'high'])
    .optional()
    .describe('The end of a range that most values are near.'),
  count: rowCountSchema.optional().describe('How many items a list has.'),
  keyed_by: z.string().optional().describe('Makes a list a map, by this field of its items.'),

  type: z.enum(SPEC_COLUMN_TYPES).optional(),
  nulls: share.optional().describe('The share of rows in which it is null.'),
  when: expression.optional().describe('It is null unless this holds.'),
  unique: z.boolean().optional().describe('No two rows have the same text.'),
  hidden: z.boolean().optional().describe('Agents never see it.'),
  description: z.string().optional(),
});
export type ValueFields = z.infer<typeof valueFieldsSchema>;

/** How a column gets its values. */
export const domainValueSchema = z.union(
  [
    z.string().describe('A type, a Faker method, or one of id, uuid, currency and version.'),
    choices,
    z.number(),
    z.boolean(),
    z.null(),
    valueFieldsSchema,
  ],
  'must be a type, a Faker method, a list of values, or a mapping such as { range: [1, 5] }',
);
export type DomainValue = z.infer<typeof domainValueSchema>;

export const domainTableSchema = z.strictObject({
  description: z.string().optional(),
  key: z
    .union([z.string(), z.array(z.string()).min(1)], 'must be a column or a list of them')
    .optional()
    .describe('The first column, unless given.'),
  version: z.string().optional().describe('The column that counts writes.'),
  per: z.string().optional().describe('The table for each of whose rows these are made.'),
  count: rowCountSchema.optional().describe('How many for each row of `per`. 1 unless given.'),
  most: z.int().min(1).optional().describe('The most that a computed `count` comes to.'),
  rows: z
    .union([z.int().min(0), z.array(jsonObject)], 'must be a number or a list of rows')
    .optional()
    .describe('Makes it a table that all customers share: how many rows, or the rows.'),
  hidden: z.boolean().optional().describe('Agents never see the table.'),
  let: namedMap(domainValueSchema).optional().describe('As columns, but not written.'),
  columns: namedMap(domainValueSchema),
});
export type DomainTable = z.infer<typeof domainTableSchema>;

export const domainTablesSchema = namedMap(domainTableSchema);
export type DomainTables = z.infer<typeof domainTablesSchema>;

export const domainWordsSchema = namedMap(templates);
export type DomainWords = z.infer<typeof domainWordsSchema>;

const historyStepSchema = z.strictObject({
  for: z.string().describe('The table for each of whose rows the call is made.'),
  when: expression.optional(),
  share: share.optional().describe('The share of those rows. All, unless given.'),
  at: domainValueSchema.describe('When the call was made. One that is not past is left out.'),
  call: z.string().describe('The tool.'),
  args: namedMap(domainValueSchema)
    .optional()
    .describe('Each is an expression, or a mapping as for a column.'),
  actor: z.string().optional(),
});
export type HistoryStep = z.infer<typeof historyStepSchema>;

export const domainHistorySchema = z.array(historyStepSchema);
