import { useEffect, useState } from 'react';
import { findingId } from '@/lib/core/checks/waivers';
import { groupBy } from '@/lib/core/collections';
import { InputError, messageOf } from '@/lib/core/errors';
import { jsonFileText } from '@/lib/core/format/json';
import { MAPPING_PATH, parseMapping, type MappingFile } from '@/lib/core/format/mapping';
import { parseJson } from '@/lib/core/format/parse-json';
import type { RememberedMapping } from '@/lib/core/workspace/workspace';
import { discardEdits, updateDraft } from './draft';
import { readPickedText } from './files';
import { useRelease } from './release-context';
import { rememberedFor } from './remembered';
import type { OpenRelease } from './session';
import { ask, useAnswer } from './use-answer';

export async function saveMapping(mapping: MappingFile): Promise<void> {
  await updateDraft(
    { put: [{ kind: 'file', path: MAPPING_PATH, text: jsonFileText(mapping) }] },
    'Save the mapping',
  );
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
}

export interface MappingOffer {
  releaseName: string;
  hasMapping: boolean;
  waivers: number;
  accept: () => Promise<void>;
}

/** What was settled for earlier releases of the same shape, and this one still lacks. */
export function useMappingOffer(): MappingOffer | undefined {
  const release = useRelease();
  const { shape, fingerprint, summary } = release;
  const [records, setRecords] = useState<RememberedMapping[]>([]);
  useEffect(() => {
    rememberedFor(shape).then(setRecords, () => undefined);
  }, [shape]);
  const others = records.filter((record) => record.fingerprint !== fingerprint);
  const needsMapping = summary.inferred.length > 0 && !hasDraftMapping(release);
  const mapped = needsMapping ? others.find(({ text }) => text !== null) : undefined;
  const latest = mapped ?? others.find(({ waivers }) => waivers.length > 0);
  const { data } = useAnswer(
    'carriedMapping',
    latest
      ? { text: mapped?.text ?? null, waivers: others.flatMap(({ waivers }) => waivers) }
      : null,
  );
  if (!latest || !data) return undefined;

  const { text } = data;
  const waived = new Set(summary.waivers.map(findingId));
  const waivers = [...groupBy(data.waivers, findingId)].flatMap(([id, [waiver]]) =>
    waiver && !waived.has(id) ? [waiver] : [],
  );
  if (text === null && waivers.length === 0) return undefined;

  const accept = async (): Promise<void> => {
    const edits = await Promise.all(waivers.map((waiver) => ask(release, 'waiveEdit', waiver)));
    await updateDraft(
      { put: text === null ? edits : [{ kind: 'file', path: MAPPING_PATH, text }, ...edits] },
      `Use what was saved for ${latest.releaseName}`,
    );
  };
  return {
    releaseName: latest.releaseName,
    hasMapping: text !== null,
    waivers: waivers.length,
    accept,
  };
}
