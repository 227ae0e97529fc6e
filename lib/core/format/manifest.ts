import canonicalize from 'canonicalize';
import { z } from 'zod';
import { sha256Hex, utf8 } from '../bytes';
import { omit } from '../collections';
import { stringifyJson, type JsonObject } from './json';
import { parseJson } from './parse-json';
import { namedMap } from './values';

export const FORMAT = 'waybill/1';
export const FIRST_SCHEMA_VERSION = '1';
export const MANIFEST_PATH = 'manifest.json';
export const SIGNATURE_PATH = 'manifest.json.sig';
export const ORIGINAL_MANIFEST_PATH = 'manifest.original.json';
/** The `audience` of a manifest whose release holds only what an agent may be given. */
export const AGENT_AUDIENCE = 'agent';

export const FILE_KINDS = [
  'table',
  'tasks',
  'policy',
  'tools',
  'episodes',
  'events',
  'handoffs',
  'waivers',
  'spec',
  // Data that nothing reads. Only a person makes it `other`, which is no part of the data.
  'unread',
  'other',
] as const;
export type FileKind = (typeof FILE_KINDS)[number];

export const tableSpecSchema = z.looseObject({
  key: z.union([z.string(), z.array(z.string())], 'must be a column or a list of them').nullish(),
  version: z.string().nullish(),
  links: namedMap(z.string()).optional(),
  hidden: z.union([z.boolean(), z.array(z.string())], 'must be true or a list').optional(),
  /** For an empty JSONL table, whose file cannot name its columns. */
  columns: z.array(z.string()).optional(),
  /** What an import made up, and its source never held. */
  added_columns: z.array(z.string()).optional(),
});
export type TableSpec = z.infer<typeof tableSpecSchema>;

export function keyColumns(spec: TableSpec | undefined): string[] {
  const key = spec?.key ?? [];
  return typeof key === 'string' ? [key] : [...key];
}

/** None for a table that is hidden whole. */
export function listedAsHidden({ hidden }: TableSpec): string[] {
  return Array.isArray(hidden) ? hidden : [];
}

export const invariantSchema = z.looseObject({
  id: z.string(),
  description: z.string().optional(),
  sql: z.string(),
});
export type Invariant = z.infer<typeof invariantSchema>;

export async function releaseIdOf(manifest: JsonObject): Promise<string> {
  // RFC 8785 reads every number as a double, so long integers are rounded here, as it requires.
  const asDoubles: unknown = JSON.parse(stringifyJson(omit(manifest, ['release_id'])));
  const digest = await sha256Hex([utf8(canonicalize(asDoubles) ?? '')]);
  return `r-${digest.slice(0, 16)}`;
}

/** A manifest in our format, under the id that its fields give. Their order is kept. */
export async function sealedManifest(fields: object): Promise<JsonObject & { release_id: string }> {
  // The round trip drops absent members, so that the id is that of the text which is written.
  const value = parseJson(
    stringifyJson({ format: FORMAT, release_id: '', ...fields }),
  ) as JsonObject;
  return { ...value, release_id: await releaseIdOf(value) };
}
