/**
 * A largest one-to-one matching, as a map from each matched item on the left to its partner.
 * Taking the first that fits would not do: it may be the only one that fits a later item.
 */
export function matchAll<L, R>(
  left: readonly L[],
  right: readonly R[],
  fits: (left: L, right: R) => boolean,
): Map<L, R> {
  const partners = new Map<L, R>();
  const owners = new Map<R, L>();

  /** Searches breadth first for a chain of swaps that ends at a free item. */
  const place = (item: L): void => {
    const reachedFrom = new Map<R, L>();
    const queue = [item];
    for (const seeker of queue) {
      let free = right.find((other) => !owners.has(other) && fits(seeker, other));
      if (free !== undefined) {
        reachedFrom.set(free, seeker);
        while (free !== undefined) {
          const taker = reachedFrom.get(free) as L;
          const released = partners.get(taker);
          partners.set(taker, free);
          owners.set(free, taker);
          free = released;
        }
        return;
      }
      for (const [other, owner] of owners) {
        if (reachedFrom.has(other) || !fits(seeker, other)) continue;
        reachedFrom.set(other, seeker);
        queue.push(owner);
      }
    }
  };

  for (const item of left) place(item);
  return partners;
}
