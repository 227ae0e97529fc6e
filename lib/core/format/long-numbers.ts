/** A double holds any number of up to 15 digits, so only a longer run of them is looked at. */
const LONG_RUN = /\d[\d.]{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/g;

function significantDigits(number: string): string {
  return number.replace(/e.*|[-.]/gi, '').replace(/^0+|0+$/g, '');
}

/** Whether parsing a JSON number would round it. Integers of any length are kept exactly. */
function isRounded(token: string): boolean {
  if (token.startsWith('"') || !/[.e]/i.test(token)) return false;
  return significantDigits(token) !== significantDigits(String(Number(token)));
}

/** The numbers in a JSON text that have more digits than a double holds. */
export function longNumbersIn(json: string): string[] {
  return LONG_RUN.test(json) ? (json.match(STRING_OR_NUMBER) ?? []).filter(isRounded) : [];
}

/** The same JSON with each such number as a string, after `mark`, so that parsing keeps its digits. */
export function quoteLongNumbers(json: string, mark = ''): string {
  if (!LONG_RUN.test(json)) return json;
  return json.replace(STRING_OR_NUMBER, (token) =>
    isRounded(token) ? JSON.stringify(mark + token.replace(/(\.\d*[1-9])0+$/, '$1')) : token,
  );
}
