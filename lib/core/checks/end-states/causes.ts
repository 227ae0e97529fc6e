/** Fewer would take more rounds, and each round lays every state over the tables once. */
export const GROUPS = 8;

/** Each round deals all the items into groups by one digit of their place, the lowest first. */
export function roundsOf<Item>(items: readonly Item[]): Item[][][] {
  const rounds: Item[][][] = [];
  for (let unit = 1; unit < items.length; unit *= GROUPS) {
    const groups: Item[][] = [];
    items.forEach((item, at) => (groups[Math.floor(at / unit) % GROUPS] ??= []).push(item));
    rounds.push(groups);
  }
  return rounds;
}

/**
 * Finds the one cause of each effect, in a few rounds however many there are: the group that shows
 * an effect gives a digit of its cause's place. It gives up as soon as a round does not show just
 * the effects of the whole, each once, since some candidates then act on each other.
 */
export async function causesOf<Candidate>(
  effects: readonly string[],
  candidates: readonly Candidate[],
  effectsOf: (some: Candidate[]) => Promise<readonly string[] | undefined>,
): Promise<Map<string, Candidate> | undefined> {
  const places = new Map(effects.map((effect) => [effect, 0]));
  for (const [round, groups] of roundsOf(candidates).entries()) {
    const unseen = new Set(effects);
    for (const [digit, group] of groups.entries()) {
      const shown = await effectsOf(group);
      if (!shown) return undefined;
      for (const effect of new Set(shown)) {
        if (!unseen.delete(effect)) return undefined;
        places.set(effect, (places.get(effect) ?? 0) + digit * GROUPS ** round);
      }
    }
    if (unseen.size > 0) return undefined;
  }
  const causes = new Map<string, Candidate>();
  for (const [effect, place] of places) {
    const cause = candidates[place];
    if (cause === undefined) return undefined;
    causes.set(effect, cause);
  }
  return causes;
}
