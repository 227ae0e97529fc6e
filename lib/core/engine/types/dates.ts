const DAY_MS = 86_400_000;
const DATE = String.raw`(\d{4})-(\d\d)-(\d\d)`;
const TIME = String.raw`(\d\d):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?`;
const ZONE = String.raw`(?:Z|([+-])(\d\d)(?::?(\d\d))?)`;
const ISO_MOMENT = new RegExp(`^${DATE}(?:[T ]${TIME}${ZONE}?)?$`, 'i');
const DATE_LENGTH = 10;

export interface Moment {
  /** Since 1970, to the whole second. A time without a zone is UTC. */
  milliseconds: number;
  /** The digits after the seconds, without trailing zeros. `Date` would lose all but three. */
  fraction: string;
  hasTime: boolean;
}

/** Reads an ISO 8601 date, or date and time. `2026-02-30` is neither. */
export function parseMoment(text: string): Moment | undefined {
  const match = ISO_MOMENT.exec(text);
  if (!match) return undefined;
  const part = (index: number): number => Number(match[index] ?? 0);
  const [month, day, hour, minute, second] = [part(2), part(3), part(4), part(5), part(6)];
  const date = utcDate(part(1), month - 1, day);
  if (date.getUTCMonth() !== month - 1 || date.getUTCDate() !== day) return undefined;
  if (hour > 23 || minute > 59 || second > 59 || part(9) > 23 || part(10) > 59) return undefined;

  const offset = (match[8] === '-' ? -1 : 1) * (part(9) * 60 + part(10));
  return {
    milliseconds: date.getTime() + ((hour * 60 + minute - offset) * 60 + second) * 1000,
    fraction: (match[7] ?? '').replace(/0+$/, ''),
    hasTime: match[4] !== undefined,
  };
}

/** The one spelling of a moment, in UTC and without a zone. Such texts sort as their moments do. */
export function momentText({ milliseconds, fraction }: Moment): string {
  const seconds = new Date(milliseconds).toISOString().slice(0, -'.000Z'.length);
  return fraction === '' ? seconds : `${seconds}.${fraction}`;
}

export function instantText(date: Date): string {
  return date.toISOString().replace(/\.?0*Z$/, 'Z');
}

/** Moves the date, and leaves any time and zone as they were written. */
export function addDays(text: string, days: number): string {
  return withDate(text, (date) => new Date(date.getTime() + days * DAY_MS));
}

/** As `addDays`. A day that the new month lacks becomes its last. */
export function addMonths(text: string, months: number): string {
  return withDate(text, (date) => {
    const [year, month] = [date.getUTCFullYear(), date.getUTCMonth() + months];
    const lastDay = utcDate(year, month + 1, 0).getUTCDate();
    return utcDate(year, month, Math.min(date.getUTCDate(), lastDay));
  });
}

function withDate(text: string, move: (date: Date) => Date): string {
  if (!parseMoment(text)) throw new Error(`"${text}" is not an ISO 8601 date`);
  const moved = move(new Date(`${text.slice(0, DATE_LENGTH)}T00:00:00Z`));
  const year = moved.getUTCFullYear();
  if (!(year >= 1 && year <= 9999)) throw new Error('the date is outside the years 1 to 9999');
  return moved.toISOString().slice(0, DATE_LENGTH) + text.slice(DATE_LENGTH);
}

/** `Date.UTC` would read the years up to 99 as 1900 and later. */
function utcDate(year: number, month: number, day: number): Date {
  const date = new Date(0);
  date.setUTCFullYear(year, month, day);
  return date;
}
