import { own } from '../collections';
import type { DraftChange } from '../draft/draft';
import { isJsonObject } from '../format/json';
import { unreadPath } from '../mapping/unread-path';
import type { Inspection } from '../release/context';
import { mappingChange, savedMapping } from './table-changes';

/** Says that an unread file is no part of the data. The rest of the mapping stays as it is. */
export async function listAsOther(
  { release }: Inspection,
  { file }: { file: string },
): Promise<DraftChange> {
  const saved = await savedMapping(release);
  const files = isJsonObject(saved.files) ? saved.files : {};
  const path = unreadPath(release.mapping, file) ?? file;
  const stated = own(files, path);
  const role = { ...(isJsonObject(stated) && stated), kind: 'other' };
  return mappingChange(release, { ...saved, files: { ...files, [path]: role } });
}
