import { groupBy } from '../../collections';

/** Fewer would take more rounds, and each round lays every state over the tables once. */
const GROUPS = 8;

/**
 * Finds the one cause of each effect, in a few rounds however many there are. Each round deals the
 * candidates into groups by one digit of their place, and the group that shows an effect gives that
 * digit of its cause. It gives up as soon as the groups do not show just the effects of the whole,
 * each once, since some candidates then act on each other.
 */
export async function causesOf<Candidate>(
  effects: readonly string[],
  candidates: readonly Candidate[],
  effectsOf: (some: Candidate[]) => Promise<readonly string[] | undefined>,
): Promise<Map<string, Candidate> | undefined> {
  const places = new Map(effects.map((effect) => [effect, 0]));
  for (let unit = 1; unit < candidates.length; unit *= GROUPS) {
    const unseen = new Set(effects);
    const groups = groupBy([...candidates.entries()], ([at]) => Math.floor(at / unit) % GROUPS);
    for (const [digit, group] of groups) {
      const shown = await effectsOf(group.map(([, candidate]) => candidate));
      if (!shown) return undefined;
      for (const effect of new Set(shown)) {
        if (!unseen.delete(effect)) return undefined;
        places.set(effect, (places.get(effect) ?? 0) + digit * unit);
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
