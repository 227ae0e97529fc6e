import { stringifyJson } from '../format/json';
import type { Inspection } from '../release/context';
import type { Release } from '../release/release';
import { describe } from './describe';
import { idsIn } from './find-rows';
import type { Explanation, Suggestions } from './help';
import { knownSnapshot, namesFor } from './names';
import { policySite } from './policy-site';
import type { Name, Site } from './slot';
import { taskSite } from './task-site';
import { toolSite } from './tool-site';

export type AssistedKind = 'task' | 'tool' | 'policy';

export interface EditorPlace {
  kind: AssistedKind;
  text: string;
  offset: number;
}

function siteAt({ mapping }: Release, { kind, text, offset }: EditorPlace): Site {
  if (kind === 'task') return taskSite(text, offset, mapping.tasks);
  return kind === 'tool' ? toolSite(text, offset) : policySite(text, offset);
}

/** The names that belong at the cursor, written as that place needs them. */
export async function suggestNames(
  inspection: Inspection,
  place: EditorPlace,
): Promise<Suggestions | null> {
  const { slot, start, end, typed, form, snapshot = '' } = siteAt(inspection.release, place);
  if (!slot) return null;
  const names = await namesFor(inspection, { slot, snapshot, typed, near: idsIn(place.text) });
  const hasColon = /^\s*:/.test(place.text.slice(end));
  const isQuoted = form !== 'bare' && place.text[start] === '"';
  const written = ({ value, label }: Name): string => {
    if (form === 'bare') return label;
    if (form === 'value') return stringifyJson(value, { spaced: true });
    return stringifyJson(label) + (hasColon ? '' : ': ');
  };
  const items = names.map((name) => ({
    kind: name.kind,
    label: name.label,
    detail: name.detail,
    text: written(name),
    match: isQuoted ? stringifyJson(name.label) : name.label,
  }));
  return { start, end, items };
}

/** The record, table, column, tool, policy or rule that is named under the pointer. */
export async function explainName(
  inspection: Inspection,
  place: EditorPlace,
): Promise<Explanation | null> {
  const { release } = inspection;
  const { slot, words, start, end, snapshot } = siteAt(release, place);
  if (start === end) return null;
  const found = await describe(inspection, {
    slot,
    words,
    snapshot: knownSnapshot(release, snapshot),
  });
  return found ? { ...found, start, end } : null;
}
