import { own } from '../collections';
import { decimalText, parseDecimal } from '../format/decimals';
import { plainNumber } from '../tables/numbers';

const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');
const MONTH = String.raw`(?<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)\.?`;
const DAY = String.raw`(?<day>\d\d?)(?:st|nd|rd|th)?`;
const YEAR = String.raw`(?<year>\d{4})`;
const DATES = [
  `${MONTH} ${DAY},? ${YEAR}`,
  `${DAY} (?:of )?${MONTH},? ${YEAR}`,
  String.raw`${YEAR}[-/](?<month>\d\d?)[-/]${DAY}(?:t[\d:.]+z?)?`,
  // In figures, only a day above 12 tells which is which.
  String.raw`(?<day>1[3-9]|[23]\d)[/.](?<month>\d\d?)[/.]${YEAR}`,
  String.raw`(?<month>\d\d?)/(?<day>1[3-9]|[23]\d)/${YEAR}`,
].map((pattern) => new RegExp(String.raw`\b${pattern}\b`, 'g'));

const UNITS: Record<string, string> = {
  ...{ $: 'usd', dollar: 'usd', dollars: 'usd', '€': 'eur', euro: 'eur', euros: 'eur' },
  ...{ '£': 'gbp', '%': 'percent' },
};
const CURRENCY_FIRST =
  /(?<![\p{L}\d])(-?)(?:us(?=\$))?([$€£]|usd|eur|gbp) ?(\d+(?:[.,'’]\d+)*)(?![.,'’ ]?\d|k\b| (?:thousand|[mb]illion))/gu;
/** Without `one`, which is as often a pronoun. */
const NUMBER_WORDS = 'zero - two three four five six seven eight nine ten eleven twelve'.split(' ');
const COUNT_WORDS: Record<string, string> = { no: '0', none: '0', one: '1', single: '1' };
const PRONOUN = /\b(?:the(?: \p{L}+)?|this|that|each|which) one\b/gu;
const SPELT_OUT = new RegExp(
  String.raw`(?<!ty[- ]|(?:hundred|thousand) (?:and )?)\b(${NUMBER_WORDS.filter((word) => word !== '-').join('|')})\b`,
  'g',
);

const NUMBER = String.raw`(?:(?<![\p{L}\d])-)?(?:\d{1,3}(?: \d{3})+(?!\d)|\d+|(?<![\p{L}\d.])\.\d+)(?:[.,'’]\d+)*`;
/** These scripts put no spaces between words. */
const UNSPACED = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]`;
const TOKEN = new RegExp(
  String.raw`(${NUMBER})|${UNSPACED}|(?:(?!${UNSPACED})[\p{L}\p{M}])+|[$€£%]`,
  'gu',
);
/** What makes a number part of an id, a date, a time or a larger amount. */
const JOINED_BEFORE = /(?:[a-z]|[a-z\d][-_]|\d[/:])$/;
const JOINED_AFTER =
  /^(?:[-_/:]\d|[a-z]+\d|(?:k|st|nd|rd|th)\b| (?:hundred|thousand|[mb]illion)\b)/;
const CONTEXT = 40;
/** A denial that leads straight to the fact, or another amount as its alternative. */
const DENIED =
  /(?:\b(?:not(?! only| just)|cannot|never|instead of|rather than)|n['’]t)(?: \p{L}+){0,2}[ *"$€£]+$/u;
const OR = String.raw`[ *]*(?:[$€£%]|usd|eur|gbp|dollars|euros)?[ *]*,? or (?:maybe |perhaps )?(?:usd|eur|gbp)?[ *$€£]*`;
const [AFTER_OTHER, BEFORE_OTHER] = [new RegExp(`\\d${OR}$`), new RegExp(`^${OR}\\d`)];

interface Token {
  text: string;
  start: number;
  end: number;
  isJoinedBefore: boolean;
  isJoinedAfter: boolean;
}

/**
 * Whether a text holds a fact's words and numbers, in order and whole. Numbers and dates compare by
 * value, so `$1,000` states `1000.00`, and `1100.00` does not state `100.00`. Null where it
 * holds them only as in `not 100`, `100 or 200` or `99, 100, 101`, which takes a reader to judge.
 * `due` are all the facts to be told, which may well stand in a list.
 */
export function statesFact(
  text: string,
  fact: string,
  due: readonly string[] = [],
): boolean | null {
  const [said, wanted] = [folded(text), folded(fact)];
  const right = [fact, ...due].flatMap(numbersIn);
  const mentions = [
    ...mentionsOf(said, wanted, right),
    ...mentionsOf(respelt(said), respelt(wanted), right),
  ];
  return mentions.includes('plain') || (mentions.length > 0 && null);
}

/** The numbers that stand by themselves in a text, each in one spelling. */
export function numbersIn(text: string): string[] {
  return tokensOf(folded(text))
    .filter((token) => /\d/.test(token.text) && !token.isJoinedBefore && !token.isJoinedAfter)
    .map((token) => token.text);
}

/** What may be counts in a text: whole numbers under 100, but for amounts and parts of dates. */
export function countsIn(text: string): string[] {
  const tokens = tokensOf(respelt(folded(text)).replace(PRONOUN, ''));
  const units = Object.values(UNITS);
  return tokens.flatMap(({ text: word, isJoinedBefore, isJoinedAfter }, at) => {
    if (isJoinedBefore || isJoinedAfter || units.includes(tokens[at + 1]?.text ?? '')) return [];
    return own(COUNT_WORDS, word) ?? (/^\d\d?$/.test(word) ? word : []);
  });
}

function folded(text: string): string {
  return text.normalize('NFKC').toLowerCase().replaceAll('\u2212', '-').trim();
}

/** Dates, small numbers and amounts, each in one spelling. */
function respelt(text: string): string {
  return DATES.reduce((all, pattern) => all.replace(pattern, isoDate), text)
    .replace(SPELT_OUT, (word) => String(NUMBER_WORDS.indexOf(word)))
    .replace(CURRENCY_FIRST, ' $1$3 $2');
}

function isoDate(...match: unknown[]): string {
  const { year = '', month = '', day = '' } = match.at(-1) as Record<string, string | undefined>;
  const number = String(MONTHS.indexOf(month.slice(0, 3)) + 1 || month);
  return `${year}-${number.padStart(2, '0')}-${day.padStart(2, '0')}`;
}

function mentionsOf(text: string, fact: string, right: readonly string[]): ('plain' | 'unclear')[] {
  const [said, wanted] = [tokensOf(text), tokensOf(fact)];
  if (wanted.length === 0) return text.includes(fact) ? ['plain'] : [];
  return said.flatMap((first, at) => {
    const last = said[at + wanted.length - 1];
    if (!last || first.isJoinedBefore || last.isJoinedAfter) return [];
    if (!wanted.every((token, index) => isSameWord(said[at + index]?.text, token.text))) return [];
    const before = text.slice(Math.max(0, first.start - CONTEXT), first.start);
    const after = text.slice(last.end, last.end + CONTEXT);
    const isOneOfSeveral =
      /\d/.test(fact) &&
      (AFTER_OTHER.test(before) ||
        BEFORE_OTHER.test(after) ||
        (wanted.length === 1 &&
          listedWith(text, said, at).filter((one) => !right.includes(one)).length > 1));
    return isOneOfSeveral || DENIED.test(before) ? 'unclear' : 'plain';
  });
}

/** The numbers on either side of one, with nothing but commas and spaces between. */
function listedWith(text: string, tokens: readonly Token[], at: number): string[] {
  const isListed = (left?: Token, right?: Token): boolean =>
    left !== undefined &&
    right !== undefined &&
    /\d/.test(left.text) &&
    /\d/.test(right.text) &&
    !left.isJoinedBefore &&
    !right.isJoinedAfter &&
    /^[,;]? *$/.test(text.slice(left.end, right.start));
  let [first, last] = [at, at];
  while (isListed(tokens[first - 1], tokens[first])) first -= 1;
  while (isListed(tokens[last], tokens[last + 1])) last += 1;
  return tokens.slice(first, last + 1).map((token) => token.text);
}

function isSameWord(said: string | undefined, wanted: string): boolean {
  if (said === undefined || said === wanted) return said === wanted;
  return wanted.length > 3 && (said === `${wanted}s` || `${said}s` === wanted);
}

function tokensOf(text: string): Token[] {
  return [...text.matchAll(TOKEN)].flatMap(({ 0: found, 1: number, index }): Token[] => {
    const end = index + found.length;
    const token = { start: index, end, isJoinedBefore: false, isJoinedAfter: false };
    if (number === undefined) return [{ ...token, text: own(UNITS, found) ?? found }];
    const isJoinedBefore = JOINED_BEFORE.test(text.slice(Math.max(0, index - 2), index));
    const isJoinedAfter = JOINED_AFTER.test(text.slice(end, end + CONTEXT));
    // What is no number in either convention may be a list of them.
    const values = valueOf(number) ?? number.split(',').map((item) => valueOf(item) ?? item);
    return [values]
      .flat()
      .map((value) => ({ ...token, text: value, isJoinedBefore, isJoinedAfter }));
  });
}

/** `1,000` is a thousand. A comma is the decimal mark only where it can be nothing else. */
function valueOf(number: string): string | undefined {
  const plain = plainNumber(number, '.') ?? plainNumber(number, ',');
  const decimal = plain === undefined ? undefined : parseDecimal(plain);
  return decimal && decimalText(decimal);
}
