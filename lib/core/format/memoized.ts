const MAX_KEPT = 4_096;
const MAX_LENGTH = 40;

/** Remembers a pure function's recent answers for short texts. An episode uses few dates, often. */
export function memoized<T>(compute: (text: string) => T): (text: string) => T {
  const known = new Map<string, T>();
  return (text) => {
    let answer = known.get(text);
    if (answer !== undefined) return answer;
    answer = compute(text);
    if (answer === undefined || text.length > MAX_LENGTH) return answer;
    if (known.size >= MAX_KEPT) known.clear();
    known.set(text, answer);
    return answer;
  };
}
