import { useEffect, useState } from 'react';
import { database, type RememberedMapping } from '@/lib/browser/storage/database';
import { InputError, messageOf } from '@/lib/core/errors';
import { jsonFileText } from '@/lib/core/format/json';
import { parseJson } from '@/lib/core/format/parse-json';
import { MAPPING_PATH, parseMapping, type Mapping } from '@/lib/core/mapping/schema';
import { discardEdits, updateDraft } from './draft';
import { readPickedText } from './files';
import { useRelease } from './release-context';
import type { OpenRelease } from './session';

/** Saves a mapping to the draft, and keeps it to offer for the next release of this shape. */
export async function saveMapping(
  { shape, fingerprint, summary }: OpenRelease,
  mapping: Mapping,
): Promise<void> {
  const text = jsonFileText(mapping);
  await updateDraft({ put: [{ kind: 'file', path: MAPPING_PATH, text }] });
  await (
    await database()
  ).put('mappings', { shape, fingerprint, releaseName: summary.name, text, waivers: null });
}

export async function loadMappingFile(release: OpenRelease, file: File): Promise<void> {
  const text = await readPickedText(file);
  let mapping: Mapping;
  try {
    mapping = parseMapping(parseJson(text));
  } catch (error) {
    throw new InputError(`${file.name} is not a usable mapping: ${messageOf(error)}.`);
  }
  await saveMapping(release, mapping);
}

export function hasDraftMapping({ draft }: OpenRelease): boolean {
  return draft.some(({ path }) => path === MAPPING_PATH);
}

export async function discardMapping({ shape, fingerprint }: OpenRelease): Promise<void> {
  await discardEdits([{ kind: 'file', path: MAPPING_PATH, text: null }]);
  const db = await database();
  if ((await db.get('mappings', shape))?.fingerprint === fingerprint)
    await db.delete('mappings', shape);
}

export interface MappingOffer {
  releaseName: string;
  accept: () => Promise<void>;
}

/** A mapping saved for an earlier release of the same shape, while this one has none of its own. */
export function useMappingOffer(): MappingOffer | undefined {
  const release = useRelease();
  const { shape, fingerprint, summary } = release;
  const [remembered, setRemembered] = useState<RememberedMapping>();
  useEffect(() => {
    database()
      .then((db) => db.get('mappings', shape))
      .then(setRemembered, () => undefined);
  }, [shape]);

  const isOpen = summary.inferred.length > 0 && !hasDraftMapping(release);
  if (!remembered || !isOpen || remembered.fingerprint === fingerprint) return undefined;
  return {
    releaseName: remembered.releaseName,
    accept: () => saveMapping(release, parseMapping(parseJson(remembered.text))),
  };
}
