import { z } from 'zod';
import { targetRowSchema } from './change';
import { episodeSchema, eventSchema } from './episode';
import { handoffSchema } from './handoff';
import { handoffManifestSchema } from './handoff-manifest';
import type { JsonObject } from './json';
import { AGENT_AUDIENCE, FILE_KINDS, FORMAT, invariantSchema, tableSpecSchema } from './manifest';
import { mappingSchema } from './mapping';
import { specSchema } from './spec';
import { taskSchema } from './task';
import { toolSchema } from './tool';
import { namedMap } from './values';
import { waiverSchema } from './waiver';

const releaseId = z.string().regex(/^r-[0-9a-f]{16}$/);

const listedFileSchema = z.looseObject({
  path: z.string().describe('Relative to the release, with forward slashes.'),
  kind: z.enum(FILE_KINDS),
  table: z.string().optional(),
  snapshot: z.string().optional(),
  schema_version: z.string().optional(),
  rows: z.int().min(0).nullish().describe("A table's rows, or a JSONL file's non-blank lines."),
  bytes: z.int().min(0),
  sha256: z.string().regex(/^[0-9a-f]{64}$/),
});

/** What a writer should produce. The reader takes each part by itself, and forgives more. */
export const manifestSchema = z.looseObject({
  format: z.literal(FORMAT),
  release_id: releaseId.describe("From the SHA-256 of the manifest's RFC 8785 form without it."),
  name: z.string().optional(),
  parent: z.string().nullish().describe('The id of the release that this one was edited from.'),
  seed: z.union([z.string(), z.number()]).nullish(),
  files: z.array(listedFileSchema).describe('Every file but the manifest and its signature.'),
  tables: namedMap(tableSpecSchema).optional(),
  invariants: z.array(invariantSchema).optional(),
  audience: z
    .string()
    .meta({ examples: [AGENT_AUDIENCE] })
    .optional(),
});

const SOURCES = {
  manifest: ['manifest.json', manifestSchema],
  task: ['A line of tasks.jsonl', taskSchema],
  tool: ['An entry of tools.json', toolSchema],
  episode: ['A line of episodes.jsonl', episodeSchema],
  event: ['A line of events.jsonl', eventSchema],
  handoff: [
    'A line of handoffs.jsonl',
    z.union([handoffSchema.extend({ manifest: handoffManifestSchema }), handoffManifestSchema]),
  ],
  waiver: ['A line of waivers.jsonl', waiverSchema],
  'target-row': ['A line of an expected-state file', targetRowSchema],
  spec: ['spec.json', specSchema],
  mapping: ['waybill.map.json', mappingSchema],
} satisfies Record<string, [string, z.ZodType]>;

export type SchemaName = keyof typeof SOURCES;
export const SCHEMA_NAMES = Object.keys(SOURCES) as SchemaName[];

/** One of the format's shapes as JSON Schema 2020-12, from the definition that reads it. */
export function jsonSchemaOf(name: SchemaName): JsonObject {
  const [subject, schema] = SOURCES[name];
  const derived: unknown = z.toJSONSchema(schema, { io: 'input', unrepresentable: 'any' });
  return { title: `${subject} (${FORMAT})`, ...(derived as JsonObject) };
}
