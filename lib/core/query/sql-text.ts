import { escapeRegExp } from '../regexp';

const QUOTED_OR_COMMENT = /"[^"]*"|'[^']*'|--[^\n\r]*/g;
/** Nested comments, `$$` strings and `E''` strings would take a full lexer to follow. */
const HARD_TO_FOLLOW = /\/\*|\$|\\/;

/** The text without its strings and comments. Where in doubt they stay, so no code is ever missed. */
export function codeOf(text: string): string {
  if (HARD_TO_FOLLOW.test(text)) return text;
  return text.replace(QUOTED_OR_COMMENT, (found) => (found.startsWith('"') ? found : ' '));
}

/** The names that stand before a bracket, in lower case. A comment may hide the bracket. */
export function calledNames(text: string): Set<string> {
  const words = codeOf(text).matchAll(/(\w+)("?[^!-~]*(?:\(|\/\*|--))?/g);
  return new Set([...words].flatMap(([, name = '', call]) => (call ? name.toLowerCase() : [])));
}

function namePattern(name: string): string {
  return escapeRegExp(name).replaceAll('"', '""');
}

/** Whether the query may use this name. It is never wrong when it says no. */
export function mentions(text: string, name: string): boolean {
  return new RegExp(`(?<!\\w)${namePattern(name)}(?!\\w)`, 'i').test(text);
}

/** A pattern for a column's name, with its table's where that is given. */
export function referenceTo(name: string): string {
  return String.raw`(?<![\w"])(?:[\w"]+\.)?"?${namePattern(name)}"?(?![\w"])`;
}

/** Whether the name stands after FROM or JOIN, and the query does not define it itself. */
export function readsFrom(text: string, name: string): boolean {
  const code = codeOf(text);
  const table = `"?${namePattern(name)}"?(?!\\w)`;
  const earlierTables = String.raw`(?:[\w"]+(?:\s+\w+){0,2}\s*,\s*)*`;
  const read = new RegExp(String.raw`\b(?:from|join)\s+${earlierTables}${table}`, 'i');
  const defined = new RegExp(
    String.raw`(?<!\w)${table}\s*(?:\([^()]*\)\s*)?as\s*(?:(?:not\s+)?materialized\s*)?\(`,
    'i',
  );
  return read.test(code) && !defined.test(code);
}

/** SQL takes `Team` and `team` for one name, so the later of the two becomes `team_2`. */
export function distinctNames(names: readonly string[]): string[] {
  const given = new Set(names.map((name) => name.toLowerCase()));
  const taken = new Set(['']);
  return names.map((name) => {
    const stem = name.replaceAll('\0', '');
    let candidate = stem;
    const isTaken = (lower: string): boolean =>
      taken.has(lower) || (candidate !== name && given.has(lower));
    for (let number = 2; isTaken(candidate.toLowerCase()); number += 1) {
      candidate = `${stem}_${number}`;
    }
    taken.add(candidate.toLowerCase());
    return candidate;
  });
}
