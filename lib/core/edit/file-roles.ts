import { own } from '../collections';
import { isJsonObject } from '../format/json';
import type { Inspection } from '../inspect/context';
import { unreadPath } from '../mapping/unread-path';
import type { DraftChange } from '../release/draft';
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
