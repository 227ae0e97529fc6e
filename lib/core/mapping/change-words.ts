import type { Change } from '../format/change';
import type { Json } from '../format/json';

export const FROM_NAMES = 'from old before previous prev old_value was';
export const TO_NAMES = 'to new after next new_value';
export const TABLE_NAMES = 'table table_name entity entity_type collection record_type resource';
export const KEY_NAMES = 'key id record_id row_id entity_id pk record_key resource_id';
export const PREVIOUS_VERSION_NAMES =
  'previous_version prev_version old_version version_before before_version from_version prior_version';
export const RESULTING_VERSION_NAMES =
  'resulting_version new_version version_after after_version to_version next_version result_version';
export const SET_NAMES =
  'set values fields changes delta diff patch update updates row data expect expected';
export const COLUMN_NAMES = 'column field attribute path';

const OPERATIONS: [Change['op'], RegExp][] = [
  ['insert', /^(insert(ed)?|created?|add(ed)?)$/i],
  ['delete', /^(deleted?|removed?)$/i],
  ['update', /^(updated?|set|modify|modified|patch(ed)?|replaced?|upsert(ed)?)$/i],
];

/** What a word such as `DELETE` or `created` does to a row. */
export function operationCalled(word: Json | undefined): Change['op'] | undefined {
  if (typeof word !== 'string') return undefined;
  return OPERATIONS.find(([, pattern]) => pattern.test(word))?.[0];
}
