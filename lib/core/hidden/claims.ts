import { own } from '../collections';
import { isJsonObject, type Json } from '../format/json';
import { stemOf } from '../mapping/infer-files';
import { likelyWord } from '../near-miss';

const SAYS_HIDDEN = /hidd?en|(^|_)hide($|_)/i;
/** These have other uses too, so they count only with a list of names. */
const MAY_SAY_HIDDEN = /^(private|secrets?|redact(ed)?)(_(columns|fields|tables))?$/i;
const NAMING_MEMBERS = ['name', 'table', 'path', 'file', 'filename'];

/** Something that a manifest or mapping calls hidden, in whatever words. */
export interface Claim {
  member: string;
  /** What it may be hiding. */
  names: string[];
  /** The names of the things that it stands in. */
  within: string[];
}

export function* claimsIn(value: Json, around: string[] = [], label?: string): Generator<Claim> {
  if (Array.isArray(value)) for (const item of value) yield* claimsIn(item, around);
  if (!isJsonObject(value)) return;
  const stated = textsIn(NAMING_MEMBERS.map((member) => own(value, member) ?? null));
  const ownNames = [...(label === undefined ? [] : [label]), ...stated, ...stated.map(stemOf)];
  const within = [...around, ...ownNames];
  for (const [member, held] of Object.entries(value)) {
    // Among links, such a word is the name of a column.
    const isListed = Array.isArray(held) && MAY_SAY_HIDDEN.test(member);
    const isClaim = (isListed || saysHidden(member)) && label !== 'links';
    if (isClaim && (held === true || held === 'true')) yield { member, names: ownNames, within };
    else if (isClaim && !isJsonObject(held)) yield { member, names: textsIn(held), within };
    else if (isClaim && isJsonObject(held) && !('key' in held)) {
      for (const [table, names] of Object.entries(held))
        yield { member, names: names === true ? [table] : textsIn(names), within: [table] };
    }
    yield* claimsIn(held, within, member);
  }
}

function textsIn(value: Json): string[] {
  return [value].flat().filter((item) => typeof item === 'string');
}

function saysHidden(member: string): boolean {
  return SAYS_HIDDEN.test(member) || likelyWord(member, ['hidden']) !== undefined;
}
