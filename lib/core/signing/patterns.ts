/** OpenSSH's pattern lists: some pattern must match, and none that starts with `!` may. */
export function matchesPatterns(patterns: readonly string[], text: string): boolean {
  let matched = false;
  for (const pattern of patterns) {
    if (!pattern.startsWith('!')) matched ||= matchesPattern(pattern, text);
    else if (matchesPattern(pattern.slice(1), text)) return false;
  }
  return matched;
}

/** Goes back only to the last `*`. A regular expression could take exponential time over many. */
function matchesPattern(pattern: string, text: string): boolean {
  let patternAt = 0;
  let textAt = 0;
  let lastStar: { patternAt: number; textAt: number } | undefined;

  while (textAt < text.length) {
    const wanted = pattern[patternAt];
    if (wanted === '*') {
      patternAt += 1;
      lastStar = { patternAt, textAt };
    } else if (wanted === '?' || wanted === text[textAt]) {
      patternAt += 1;
      textAt += 1;
    } else if (lastStar) {
      lastStar.textAt += 1;
      ({ patternAt, textAt } = lastStar);
    } else {
      return false;
    }
  }
  return /^\**$/.test(pattern.slice(patternAt));
}
