import { useEffect, useState } from 'react';
import { database } from '@/lib/browser/storage/database';
import { storeWork } from '@/lib/browser/storage/work';
import { findingId } from '@/lib/core/checks/waivers';
import { InputError, messageOf } from '@/lib/core/errors';
import { jsonFileText } from '@/lib/core/format/json';
import { parseJson } from '@/lib/core/format/parse-json';
import { MAPPING_PATH, parseMapping, type MappingFile } from '@/lib/core/mapping/schema';
import type { RememberedMapping } from '@/lib/core/workspace/workspace';
import { discardEdits, updateDraft } from './draft';
import { readPickedText } from './files';
import { useRelease } from './release-context';
import { currentRelease, type OpenRelease } from './session';
import { ask } from './use-answer';

/** Keeps the draft's mapping and the release's waivers, to offer for the next release of this shape. */
export async function rememberForShape(): Promise<void> {
  const release = currentRelease();
  if (!release) return;
  const { shape, fingerprint, summary, draft } = release;
  const text = draft.find(({ path }) => path === MAPPING_PATH)?.text ?? null;
  const { name: releaseName, waivers } = summary;
  if (text !== null || waivers.length > 0) {
    const record = { shape, fingerprint, releaseName, text, waivers, savedAt: Date.now() };
    await storeWork('mappings', [{ key: shape, record }]);
  } else if ((await (await database()).get('mappings', shape))?.fingerprint === fingerprint) {
    await storeWork('mappings', [{ key: shape, record: undefined }]);
  }
}

export async function saveMapping(mapping: MappingFile): Promise<void> {
  await updateDraft(
    { put: [{ kind: 'file', path: MAPPING_PATH, text: jsonFileText(mapping) }] },
    'Save the mapping',
  );
  await rememberForShape();
}

export async function loadMappingFile(file: File): Promise<void> {
  const text = await readPickedText(file);
  let mapping: MappingFile;
  try {
    mapping = parseMapping(parseJson(text));
  } catch (error) {
    throw new InputError(`${file.name} is not a usable mapping: ${messageOf(error)}.`);
  }
  await saveMapping(mapping);
}

export function hasDraftMapping({ draft }: OpenRelease): boolean {
  return draft.some(({ path }) => path === MAPPING_PATH);
}

export async function discardMapping(): Promise<void> {
  await discardEdits([{ kind: 'file', path: MAPPING_PATH, text: null }]);
  await rememberForShape();
}

export interface MappingOffer {
  releaseName: string;
  hasMapping: boolean;
  waivers: number;
  accept: () => Promise<void>;
}

/** What was settled for an earlier release of the same shape, and this one still lacks. */
export function useMappingOffer(): MappingOffer | undefined {
  const release = useRelease();
  const { shape, fingerprint, summary } = release;
  const [remembered, setRemembered] = useState<RememberedMapping>();
  useEffect(() => {
    database()
      .then((db) => db.get('mappings', shape))
      .then(setRemembered, () => undefined);
  }, [shape]);
  if (!remembered || remembered.fingerprint === fingerprint) return undefined;

  const text = summary.inferred.length > 0 && !hasDraftMapping(release) ? remembered.text : null;
  const waived = new Set(summary.waivers.map(findingId));
  const waivers = remembered.waivers.filter((waiver) => !waived.has(findingId(waiver)));
  if (text === null && waivers.length === 0) return undefined;

  const accept = async (): Promise<void> => {
    const edits = await Promise.all(waivers.map((waiver) => ask(release, 'waiveEdit', waiver)));
    await updateDraft({
      put: text === null ? edits : [{ kind: 'file', path: MAPPING_PATH, text }, ...edits],
    });
    await rememberForShape();
  };
  return {
    releaseName: remembered.releaseName,
    hasMapping: text !== null,
    waivers: waivers.length,
    accept,
  };
}
