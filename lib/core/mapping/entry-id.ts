import { isJsonObject } from '../format/json';
import { tryParseJson } from '../format/parse-json';
import { valueText } from '../format/values';
import { valueAmong } from './fields';
import { TASK_FIELDS } from './tasks';

const ID_NAMES = `handoff_id task_id ${TASK_FIELDS.task_id?.aliases ?? ''}`;

/** The id in an entry's text, as far as it can be told without the release's mapping. */
export function entryId(text: string | null): string | undefined {
  const entry = tryParseJson(text ?? '');
  const id = isJsonObject(entry) ? valueAmong(entry, ID_NAMES) : undefined;
  return id === undefined ? undefined : valueText(id);
}
