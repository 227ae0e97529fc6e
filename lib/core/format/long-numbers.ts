import { stringifyJson, type Json } from './json';

/** A double holds any number of up to 15 digits, so only a longer run or a vast exponent is looked at. */
const LONG_RUN = /\d(?:[\d.]{16,}(?:[eE][+-]?\d+)?|[\d.]{0,15}[eE][+-]?\d{3,})/g;
/** Every such run has one of these, which are found in a fraction of the time. V8 skips ahead only where a count is spelt out. */
const [MANY_DIGITS, VAST_EXPONENT] = [new RegExp('[\\d.]'.repeat(17)), /[eE][+-]?\d{3}/];
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;
/** A noncharacter, which Unicode keeps for a program's own use. */
export const NUMBER_MARK = '\ufdd0';
const MARKED = new RegExp(`"${NUMBER_MARK}(-?\\d[\\d.eE+-]*)"`, 'g');

function significantDigits(number: string): string {
  const digits = number.replace(/e.*|[-.]/gi, '');
  let end = digits.length;
  while (digits[end - 1] === '0') end -= 1;
  return digits.slice(0, end).replace(/^0+/, '');
}

/** Whether parsing a JSON number would round it. Integers of any length are kept exactly. */
function isRounded(token: string): boolean {
  if (token.startsWith('"') || !/[.e]/i.test(token)) return false;
  const held = String(Number(token));
  return held !== token && significantDigits(token) !== significantDigits(held);
}

/**
 * The same JSON with each number that a double cannot hold as a string, after `mark`, so that
 * parsing keeps its digits.
 */
export function quoteLongNumbers(json: string, mark = ''): string {
  if (!MANY_DIGITS.test(json) && !VAST_EXPONENT.test(json)) return json;
  if (!json.match(LONG_RUN)?.some(isRounded)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    isRounded(token) ? `"${mark}${token.replace(/^(-?\d+\.\d*[1-9])0+$/, '$1')}"` : token,
  );
}

/** The text of a value whose long numbers were quoted after `NUMBER_MARK`. */
export function withLongNumbers(value: Json): string {
  return stringifyJson(value).replace(MARKED, '$1');
}
