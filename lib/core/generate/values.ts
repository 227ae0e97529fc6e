import type { Random } from './random';

export const DAY_MS = 86_400_000;

/** Enough for a range of which two days in three are a weekend. */
const WEEKDAY_TRIES = 20;

export function daysBetween(from: string, to: string): number {
  return Math.round((Date.parse(to) - Date.parse(from)) / DAY_MS);
}

export function dayOf(timestamp: string): string {
  return timestamp.slice(0, 'yyyy-mm-dd'.length);
}

/** Draws a number of days from `first`, and again while that is a Saturday or a Sunday. */
export function toWeekday(first: string, draw: () => number): number {
  // 1 January 1970 was a Thursday, three days after a Monday.
  const sinceMonday = Date.parse(dayOf(first)) / DAY_MS + 3;
  let days = draw();
  for (let tries = 0; tries < WEEKDAY_TRIES && (((sinceMonday + days) % 7) + 7) % 7 > 4; tries += 1)
    days = draw();
  return days;
}

export function officeTime(day: string, random: Random): string {
  const [hour, minute] = [random.integer(8, 16), random.integer(0, 59)];
  return `${day}T${String(hour).padStart(2, '0')}:${String(minute).padStart(2, '0')}:00Z`;
}
