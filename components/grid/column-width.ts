const CHARACTER_WIDTH = 7.6;
const LEAST = 112;
const MOST = 280;

/** A starting width from the lengths, in characters, of a column's heading and of some of its cells. */
export function columnWidth(heading: number, cells: readonly number[]): number {
  // The heading also needs room for the sort arrow.
  const widest = Math.max(
    heading * CHARACTER_WIDTH + 38,
    Math.max(0, ...cells) * CHARACTER_WIDTH + 26,
  );
  return Math.round(Math.min(MOST, Math.max(LEAST, widest)));
}
