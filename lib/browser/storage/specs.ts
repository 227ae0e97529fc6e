import type { SavedSpec } from '@/lib/core/workspace/workspace';
import { database } from './database';
import { expectUnchanged, storeWork } from './work';

/** The latest first. */
export async function listSpecs(): Promise<SavedSpec[]> {
  const specs = await (await database()).getAll('specs');
  return specs.sort((left, right) => right.savedAt - left.savedAt);
}

/** A null `text` removes it. `seen` is the stored text that it replaces, or null for a new name. */
export function changeSpec(name: string, text: string | null, seen: string | null): Promise<void> {
  const recordOf = (content: string | null): SavedSpec | undefined =>
    content === null ? undefined : { name, text: content, savedAt: Date.now() };
  const write = { key: name, record: recordOf(text) };
  const expected = { ...write, seen: recordOf(seen), what: `the spec “${name}”` };
  return storeWork('specs', [write], {
    guard: (transaction) => expectUnchanged(transaction, 'specs', expected),
  });
}
