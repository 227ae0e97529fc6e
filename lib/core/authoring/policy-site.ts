import { ID_LETTERS, named, wordSite, type Site, type Slot } from './slot';

const FIELDS = {
  id: 'what tasks call it',
  title: 'its name in lists',
  team: 'whose policy it is',
  rules: 'values that contracts read as policy.NAME',
  overrides: 'the policies whose rules give way to these',
};

/** What belongs at a place of a policy's front matter. Its body is prose. */
export function policySite(text: string, offset: number): Site {
  const word = wordSite(text, offset, ID_LETTERS);
  const [opening, ...lines] = text.slice(0, word.start).split(/\r?\n/);
  const line = lines.at(-1);
  const isFence = (one = ''): boolean => /^(---|\.\.\.)\s*$/.test(one);
  if (!isFence(opening) || line === undefined || lines.some(isFence)) return word;
  if (line === '') {
    const names = Object.entries(FIELDS).map(([name, detail]) => named('word', name, detail));
    return { ...word, slot: { kind: 'listed', names } };
  }
  const field = lines.map((one) => /^(\w+):/.exec(one)?.[1]).findLast(Boolean);
  return { ...word, slot: slotIn(field, line) };
}

function slotIn(field: string | undefined, line: string): Slot | undefined {
  if (field === 'overrides') return { kind: 'policy' };
  if (field === 'team') return { kind: 'team' };
  const isRuleName = /^\s+$|^rules:\s*\{(?:[^[{]*,)?\s*$/.test(line);
  return field === 'rules' && isRuleName ? { kind: 'rule' } : undefined;
}
