import { own } from '../collections';
import { changeBetween, entryEditsOf, type DraftChange, type Subject } from '../draft/draft';
import { renamesOf } from '../draft/renames';
import { InputError } from '../errors';
import { stringifyJson } from '../format/json';
import { filesOfKind } from '../mapping/resolve';
import type { Inspection } from '../release/context';
import { renamersFor } from '../release/drafted-files';
import type { Item } from '../release/items';
import type { Release } from '../release/release';
import { entryChange } from './entry-changes';
import { laidOutBeside } from './entry-layout';
import { withPolicies, type PolicyMove } from './policy-changes';
import { besidePolicy, withPolicyId } from './policy-text';
import { entryAt, policyAt, refuseBadId, type ItemAddress } from './subjects';
import { newPolicy, newTask, newTool } from './templates';

/** Where the format keeps each, and how a first one is laid out there. */
const HOMES = {
  task: { kind: 'tasks', path: 'tasks.jsonl', model: '{}' },
  tool: { kind: 'tools', path: 'tools.json', model: '{\n  }' },
} as const;
const FIRST_POLICY = 'policies/first.md';

export function createItem(
  { release }: Inspection,
  { subject, id }: ItemAddress,
): Promise<DraftChange> | DraftChange {
  refuseBadId(release, subject, id);
  if (subject === 'policy') {
    const beside = besidePolicy(release.policies.at(-1)?.path ?? FIRST_POLICY, id);
    const path = beside.replace(/\.txt$/i, '.md');
    return policyChange(release, { to: { path, text: newPolicy(id) } });
  }
  const items: Item<unknown>[] = subject === 'task' ? release.tasks : release.tools;
  const neighbour = items.at(-1);
  const path = neighbour?.file ?? homeOf(release, subject);
  const value = subject === 'task' ? newTask(release, id) : newTool(release, id);
  const model = neighbour?.text ?? (path.endsWith('.jsonl') ? '{}' : HOMES[subject].model);
  return addEntry(release, { path, id }, laidOutBeside(stringifyJson(value, { indent: 2 }), model));
}

export async function duplicateItem(
  { release }: Inspection,
  { to, ...address }: ItemAddress & { to: string },
): Promise<DraftChange> {
  const { subject, id } = address;
  refuseBadId(release, subject, to);
  if (subject === 'policy') {
    const policy = policyAt(release, address);
    const copy = { path: besidePolicy(policy.path, to), text: withPolicyId(policy, to) };
    return policyChange(release, { to: copy });
  }
  const { file, text } = entryAt(release, address);
  const renamerOf = await renamersFor(release, renamesOf([{ subject, from: id, to }]));
  return addEntry(release, { path: file, id: to }, renamerOf(file).rename(text));
}

/** Deletes the item alone. What refers to it stays, and the checks then report it. */
export function deleteItem(
  { release }: Inspection,
  address: ItemAddress,
): Promise<DraftChange> | DraftChange {
  return address.subject === 'policy'
    ? policyChange(release, { from: policyAt(release, address).path })
    : entryChange(entryAt(release, address), null);
}

export function editPolicy(
  { release }: Inspection,
  to: { path: string; text: string },
): Promise<DraftChange> {
  return policyChange(release, { from: to.path, to });
}

export async function policyChange(release: Release, move: PolicyMove): Promise<DraftChange> {
  return changeBetween(release.draft, await withPolicies(release, release.draft, [move]));
}

function addEntry(
  { draft }: Release,
  { path, id }: { path: string; id: string },
  text: string,
): DraftChange {
  const taken = new Set(entryEditsOf(draft, path).map(({ slot }) => slot));
  let slot = `new ${id}`;
  while (taken.has(slot)) slot += '+';
  return { put: [{ kind: 'entry', path, slot, before: null, text }] };
}

function homeOf({ files, mapping }: Release, subject: Exclude<Subject, 'policy'>): string {
  const { kind, path } = HOMES[subject];
  const file = filesOfKind(files, mapping, kind).at(-1);
  const other = own(mapping.files, path)?.kind;
  if (file || other === undefined) return file?.path ?? path;
  throw new InputError(
    `A new ${subject} goes into ${path}, but this release reads that file as "${other}". ` +
      'Correct that on the Mapping screen.',
  );
}
