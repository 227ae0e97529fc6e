const NUMBERS = new Intl.NumberFormat('en-US');

export function formatCount(count: number): string {
  return NUMBERS.format(count);
}

/** `1 row`, `1,000 rows`. */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : plural}`;
}

/** `a, b and 998 more`. */
export function listFirst(all: readonly string[], limit: number, separator = ', '): string {
  const more = all.length > limit ? ` and ${formatCount(all.length - limit)} more` : '';
  return all.slice(0, limit).join(separator) + more;
}

export function formatBytes(bytes: number): string {
  const units = ['B', 'kB', 'MB', 'GB', 'TB'];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${power === 0 ? bytes : (bytes / 1000 ** power).toFixed(1)} ${units[power] ?? ''}`;
}

const SMALL_AMOUNTS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2 });

/** `$0.125`, and `$0.00006` where three places would show nothing. */
export function formatCost(usd: number): string {
  return `$${usd > 0 && usd < 0.01 ? SMALL_AMOUNTS.format(usd) : usd.toFixed(3)}`;
}

/** `0.125` is `12.5%`. */
export function formatShare(share: number): string {
  return `${Math.round(share * 1000) / 10}%`;
}

export const CURLY_QUOTES = '‘’ʼ“”';

/** For matching a search: keyboards and word processors differ in their quotation marks. */
export function searchable(text: string): string {
  return text.toLowerCase().replace(/[‘’ʼ]/g, "'").replace(/[“”]/g, '"');
}
