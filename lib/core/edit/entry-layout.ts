import { diffArrays } from 'diff';
import { indentJson, jsonTokens, oneLineJson } from '../format/layout-json';

/** Past this many changed tokens an entry is rewritten anyway, and the search would be slow. */
const MAX_EDITS = 2_000;

interface Tokens {
  tokens: string[];
  /** The whitespace before each. */
  gaps: string[];
}

/** An entry as an editor shows it: in its own layout where it has one, and else indented. */
export function editorText(entry: string): string {
  if (!entry.includes('\n')) return indentJson(entry);
  const margin = marginOf(entry);
  return entry
    .split(/\r?\n/)
    .map((line) => (line.startsWith(margin) ? line.slice(margin.length) : line))
    .join('\n');
}

/** Valid JSON laid out as the entry `model` is. What they share keeps its lines. */
export function laidOutLike(json: string, model: string): string {
  if (!model.includes('\n')) return oneLineJson(json, model);
  const [old, typed] = [tokensOf(model), tokensOf(withMarginOf(json, model))];
  const parts = diffArrays(old.tokens, typed.tokens, { maxEditLength: MAX_EDITS }) ?? [];
  const gaps = [...typed.gaps];
  let [oldAt, typedAt] = [0, 0];
  let isAligned = true;
  parts.forEach(({ count, added, removed }, index) => {
    const previous = parts[index - 1];
    // A value that is replaced by one of as many tokens stands where the old one stood.
    const replaces = added && previous?.removed === true && previous.count === count;
    if (replaces || (!added && !removed)) {
      const from = replaces ? oldAt - count : oldAt;
      for (let step = replaces || isAligned ? 0 : 1; step < count; step += 1) {
        gaps[typedAt + step] = old.gaps[from + step] ?? '';
      }
    }
    isAligned = replaces;
    if (!added) oldAt += count;
    if (!removed) typedAt += count;
  });
  return typed.tokens.map((token, index) => (gaps[index] ?? '') + token).join('');
}

/** Valid JSON for a new entry, in the manner of its neighbour. */
export function laidOutBeside(json: string, neighbour: string): string {
  return neighbour.includes('\n') ? withMarginOf(json, neighbour) : oneLineJson(json, neighbour);
}

function withMarginOf(json: string, model: string): string {
  const lineEnd = model.includes('\r\n') ? '\r\n' : '\n';
  const text = json.trim();
  return editorText(text)
    .split('\n')
    .join(lineEnd + marginOf(model));
}

/** An entry's first line has lost its margin, but the line that closes it has the same. */
function marginOf(entry: string): string {
  return /\n([ \t]*)\}$/.exec(entry)?.[1] ?? '';
}

function tokensOf(text: string): Tokens {
  const tokens = jsonTokens(text);
  let offset = 0;
  const gaps = tokens.map((token) => {
    const start = text.indexOf(token, offset);
    const gap = text.slice(offset, start);
    offset = start + token.length;
    return gap;
  });
  return { tokens, gaps };
}
