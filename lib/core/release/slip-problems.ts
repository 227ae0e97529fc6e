import { own } from '../collections';
import type { Problem } from '../errors';
import { episodeSchema, eventSchema } from '../format/episode';
import { isJsonObject, memberAt, type Json, type JsonObject } from '../format/json';
import { manifestSchema } from '../format/json-schemas';
import { jsonTree, markSpan } from '../format/json-tree';
import { FORMAT, tableSpecSchema } from '../format/manifest';
import { mappingSchema } from '../format/mapping';
import { misspeltField, slipsIn, type Slip } from '../format/slips';
import { taskSchema } from '../format/task';
import { EPISODE_FIELDS } from '../mapping/episodes';
import { EVENT_FIELDS } from '../mapping/infer-events';
import { MANIFEST_FIELDS, MANIFEST_FILE_FIELDS, type StatedFile } from '../mapping/manifest';
import { likelyWord } from '../near-miss';

/** The slips of a file that is one JSON value, each on its line. */
export function slipProblems(file: string, text: string, slips: readonly Slip[]): Problem[] {
  const tree = slips.length > 0 ? jsonTree(text) : undefined;
  return slips.map(({ path, message }) => {
    const line = text.slice(0, markSpan(tree, path).start).split(/\r\n?|\n/).length;
    return { code: 'field.unknown', file, line, message };
  });
}

export function manifestSlips(value: JsonObject): Slip[] {
  return slipsIn(manifestSchema, value);
}

/** Another tool names its fields as it likes, so only what is plainly meant for Waybill counts. */
export function foreignManifestSlips(value: JsonObject, files: readonly StatedFile[]): Slip[] {
  const isForUs = ({ kind, meant, path }: Slip): boolean =>
    kind !== 'place' &&
    (['hidden', 'invariants', FORMAT].includes(meant) ||
      (meant === 'format' && own(value, String(path[0])) === FORMAT));
  const inEntries = files
    .flatMap(({ entry }) => slipsIn(tableSpecSchema, entry))
    .filter(({ meant }) => meant === 'hidden');
  const slips = manifestSlips(value).filter(isForUs);
  return slips.some(({ meant }) => meant === 'hidden') ? slips : [...slips, ...inEntries];
}

const MAPPED_FIELDS = Object.entries({
  'manifest.fields': MANIFEST_FIELDS,
  'manifest.file_fields': MANIFEST_FILE_FIELDS,
  'tasks.fields': taskSchema.shape,
  'episodes.fields': { ...episodeSchema.shape, ...EPISODE_FIELDS },
  'events.fields': { ...eventSchema.shape, ...EVENT_FIELDS },
});

export function mappingSlips(value: Json): Slip[] {
  const inFieldMaps = MAPPED_FIELDS.flatMap(([place, known]) => {
    const fields = memberAt(value, place);
    return Object.keys(isJsonObject(fields) ? fields : {}).flatMap((name) => {
      const meant = likelyWord(name, Object.keys(known));
      return meant === undefined ? [] : misspeltField([...place.split('.'), name], meant);
    });
  });
  return [...slipsIn(mappingSchema, value), ...inFieldMaps];
}
