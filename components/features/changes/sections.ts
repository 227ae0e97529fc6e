import { groupBy } from '@/lib/core/collections';
import type { ChangeItem, ChangeKind } from '@/lib/core/edit/changes/change';
import type { View } from '@/lib/state/route';
import { fileView, targetView } from '@/lib/state/views';

/** In the order in which they are shown. */
const TITLES: Record<ChangeKind | 'rename', string> = {
  rename: 'Renamed',
  task: 'Tasks',
  policy: 'Policies',
  tool: 'Tools',
  table: 'Tables',
  invariant: 'Invariants',
  waiver: 'Waivers',
  episodes: 'Episodes',
  handoff: 'Handoff notes',
  mapping: 'Mapping',
  file: 'Other files',
};

export function sectionsOf(
  changes: readonly ChangeItem[],
): { title: string; items: ChangeItem[] }[] {
  const groups = groupBy(
    changes,
    ({ kind, state }) => TITLES[state === 'renamed' ? 'rename' : kind],
  );
  return Object.values(TITLES).flatMap((title) => {
    const items = groups.get(title);
    return items ? [{ title, items }] : [];
  });
}

/** Where the changed thing is seen, if it still exists. */
export function viewOf({ kind, state, name, address, file }: ChangeItem): View | undefined {
  if (address) {
    const params = { nth: address.nth ? String(address.nth) : undefined };
    return { ...targetView({ kind: address.subject, id: address.id }), params };
  }
  if (state === 'deleted') return undefined;
  switch (kind) {
    case 'table':
      return { screen: 'manifest' };
    case 'invariant':
      return { screen: 'manifest', path: ['invariants'] };
    case 'waiver': {
      const [code, subject] = name.split(/ (.*)/s);
      return { screen: 'checks', params: { code, subject } };
    }
    case 'mapping':
    case 'episodes':
      return { screen: kind };
    case 'file':
      return file === undefined ? undefined : fileView(file);
    default:
      return undefined;
  }
}
