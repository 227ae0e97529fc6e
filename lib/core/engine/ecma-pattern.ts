import { RE2JS } from 're2js';

const SPACES = String.raw`\t-\r \xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff`;
const NOT_SPACES =
  String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\u167f\u1681-\u1fff\u200b-\u2027\u202a-\u202e` +
  String.raw`\u2030-\u205e\u2060-\u2fff\u3001-\ufefe\uff00-\u{10ffff}`;
const EVERYTHING = String.raw`\x00-\u{10ffff}`;

const OUTSIDE_A_CLASS = new Map([
  [String.raw`\s`, `[${SPACES}]`],
  [String.raw`\S`, `[^${SPACES}]`],
  ['.', String.raw`[^\n\r\u2028\u2029]`],
  ['[^]', `[${EVERYTHING}]`],
  ['[]', `[^${EVERYTHING}]`],
]);
const INSIDE_A_CLASS = new Map([
  [String.raw`\s`, SPACES],
  [String.raw`\S`, NOT_SPACES],
  [String.raw`\b`, String.raw`\x08`],
  ['[', String.raw`\[`],
]);

const SURROGATE_PAIR = String.raw`\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}`;
/** Other dialects' `[[:alpha:]]` means nothing sensible in ECMA-262, so it is left as RE2 reads it. */
const NAMED_CLASS = String.raw`\[:\^?[a-z]+:\]`;
const ATOM = new RegExp(
  String.raw`\[(?:${NAMED_CLASS}|\\.|[^\]\\])*\]|${SURROGATE_PAIR}|\\.|\.`,
  'gs',
);
const CLASS_MEMBER = new RegExp(
  String.raw`${NAMED_CLASS}|-?\\[sS]-?|${SURROGATE_PAIR}|\\.|\[`,
  'gs',
);
const DOT_MATCHES_ALL = /\(\?[a-z]*s[a-z]*[:)]/;

/** An ECMA-262 pattern for RE2, whose `\s` is only ASCII and whose `.` stops only at a line feed. */
export function asRe2(source: string): string {
  const keepsDots = DOT_MATCHES_ALL.test(source);
  const spelt = source.replace(ATOM, (atom) => {
    if (atom === '.' && keepsDots) return atom;
    const known = OUTSIDE_A_CLASS.get(atom);
    if (known !== undefined) return known;
    return atom.startsWith('[') ? `[${atom.slice(1).replace(CLASS_MEMBER, member)}` : joined(atom);
  });
  return RE2JS.translateRegExp(spelt);
}

function member(written: string): string {
  // Beside a set such as `\s`, a hyphen is itself and makes no range.
  const bare = written.replace(/^-(?=\\[sS])|(?<=\\[sS])-$/g, '');
  const spelt = INSIDE_A_CLASS.get(bare) ?? joined(bare);
  return bare === written ? spelt : String.raw`\-${spelt}`;
}

/** `\ud83d\ude00` is one character. */
function joined(escape: string): string {
  return escape.length === 12 && escape.startsWith('\\u')
    ? (JSON.parse(`"${escape}"`) as string)
    : escape;
}
