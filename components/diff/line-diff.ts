import { diffLines, diffWordsWithSpace } from 'diff';

/** Past this many changed lines or words, the whole of both texts is shown as replaced. */
const MAX_EDITS = 3_000;
const CONTEXT_LINES = 2;
/** Marking words helps only where a good part of the line stays. */
const MIN_SHARE_KEPT = 0.3;

export interface DiffLine {
  side: 'same' | 'removed' | 'added';
  parts: { text: string; isChanged: boolean }[];
}

/** Lines that are shown, or a long stretch of unchanged ones. */
export interface DiffBlock {
  lines: DiffLine[];
  isFolded: boolean;
}

export function lineDiff(before: string, after: string): DiffBlock[] {
  const [old, now] = [ended(before), ended(after)];
  const runs = diffLines(old, now, { maxEditLength: MAX_EDITS }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  return runs.flatMap(({ value, added, removed }, index): DiffBlock[] => {
    const lines = linesOf(value);
    if (!added && !removed) return folded(lines, index > 0, index < runs.length - 1);
    const partner = runs[index + (removed ? 1 : -1)];
    const others = partner?.added || partner?.removed ? linesOf(partner.value) : [];
    const side = added ? 'added' : 'removed';
    return [{ isFolded: false, lines: lines.map((line, at) => marked(side, line, others[at])) }];
  });
}

function ended(text: string): string {
  const plain = text.replaceAll('\r\n', '\n');
  return plain === '' || plain.endsWith('\n') ? plain : `${plain}\n`;
}

function linesOf(text: string): string[] {
  return text.split('\n').slice(0, -1);
}

function whole(side: DiffLine['side'], text: string): DiffLine {
  return { side, parts: [{ text, isChanged: false }] };
}

function marked(side: 'removed' | 'added', line: string, other: string | undefined): DiffLine {
  if (other === undefined) return whole(side, line);
  const [old, now] = side === 'removed' ? [line, other] : [other, line];
  const words = diffWordsWithSpace(old, now, { maxEditLength: MAX_EDITS }) ?? [];
  const kept = words.filter(({ added, removed }) => !added && !removed).map(({ value }) => value);
  const longest = Math.max(old.trim().length, now.trim().length);
  if (kept.join('').trim().length < longest * MIN_SHARE_KEPT) return whole(side, line);
  const parts = words
    .filter((word) => !(side === 'removed' ? word.added : word.removed))
    .map(({ value, added, removed }) => ({ text: value, isChanged: added || removed }));
  return { side, parts };
}

function folded(texts: string[], followsChange: boolean, leadsToChange: boolean): DiffBlock[] {
  const lines = texts.map((text) => whole('same', text));
  const start = followsChange ? CONTEXT_LINES : 0;
  const end = lines.length - (leadsToChange ? CONTEXT_LINES : 0);
  if (end - start < 2) return [{ lines, isFolded: false }];
  return [
    { lines: lines.slice(0, start), isFolded: false },
    { lines: lines.slice(start, end), isFolded: true },
    { lines: lines.slice(end), isFolded: false },
  ];
}
