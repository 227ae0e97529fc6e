import { setOwn } from '../collections';
import { InputError } from '../errors';
import { MAX_JSON_DEPTH } from '../limits';
import { exactInteger, type Json, type JsonObject } from './json';

export class JsonSyntaxError extends InputError {
  constructor(
    readonly reason: string,
    readonly offset: number,
    readonly line: number,
    readonly column: number,
  ) {
    super(`${reason} (line ${line}, column ${column})`);
  }
}

const LONG_INTEGER = /[\s:,[-]\d{16}|^\d{16}/;

/**
 * Parses JSON without the silent losses of `JSON.parse`: long integers stay exact, a repeated
 * member is an error, and Python's bare NaN and Infinity are read. Lossless parsers on npm refuse
 * NaN or drop `__proto__`, so the careful path is written here; most text never needs it.
 */
export function parseJson(text: string): Json {
  if (!LONG_INTEGER.test(text)) {
    try {
      const value = JSON.parse(text) as Json;
      if (countMembers(value, 1) === countPossibleMembers(text)) return value;
    } catch {
      // The careful parser either reads it or says what is wrong, and where.
    }
  }
  return new CarefulParser(text).parse();
}

export function tryParseJson(text: string): Json | undefined {
  try {
    return parseJson(text);
  } catch {
    return undefined;
  }
}

/** NaN past the depth limit, which matches no count. */
function countMembers(value: Json | undefined, depth: number): number {
  if (typeof value !== 'object' || value === null) return 0;
  if (depth > MAX_JSON_DEPTH) return NaN;
  let count = 0;
  if (Array.isArray(value)) {
    for (const item of value) count += countMembers(item, depth + 1);
  } else {
    for (const name in value) count += 1 + countMembers(value[name], depth + 1);
  }
  return count;
}

/** An upper bound: when the parsed value has this many members, none was repeated. */
function countPossibleMembers(text: string): number {
  let count = 0;
  for (let at = text.indexOf(':'); at >= 0; at = text.indexOf(':', at + 1)) {
    const before = text.charCodeAt(at - 1);
    if (before === 0x22 || before <= 0x20) count += 1;
  }
  return count;
}

const WHITESPACE = /[ \t\n\r]*/y;
const NUMBER = /-?(?:0|[1-9]\d*)(\.\d+)?([eE][+-]?\d+)?/y;
const WORDS: [string, Json][] = [
  ['true', true],
  ['false', false],
  ['null', null],
  ['NaN', NaN],
  ['Infinity', Infinity],
  ['-Infinity', -Infinity],
];

class CarefulParser {
  private at = 0;

  constructor(private readonly text: string) {}

  parse(): Json {
    const value = this.value(1);
    if (this.peek() !== undefined) this.fail('there is more text after the end of the JSON value');
    return value;
  }

  private value(depth: number): Json {
    const next = this.peek();
    if (next === '"') return this.string();
    if (next !== '{' && next !== '[') return this.scalar();
    if (depth > MAX_JSON_DEPTH) this.fail(`it is nested more than ${MAX_JSON_DEPTH} levels deep`);
    this.at += 1;
    return next === '{' ? this.object(depth) : this.array(depth);
  }

  private object(depth: number): JsonObject {
    const object: JsonObject = {};
    if (this.take('}')) return object;
    do {
      if (this.peek() !== '"') this.expected('a name in double quotes');
      const start = this.at;
      const name = this.string();
      if (Object.hasOwn(object, name)) this.fail(`the key "${name}" is repeated`, start);
      if (!this.take(':')) this.expected('":"');
      setOwn(object, name, this.value(depth + 1));
    } while (this.take(','));
    if (!this.take('}')) this.expected('"," or "}"');
    return object;
  }

  private array(depth: number): Json[] {
    const array: Json[] = [];
    if (this.take(']')) return array;
    do array.push(this.value(depth + 1));
    while (this.take(','));
    if (!this.take(']')) this.expected('"," or "]"');
    return array;
  }

  private string(): string {
    const start = this.at;
    let end = start + 1;
    while (end < this.text.length && this.text[end] !== '"') {
      end += this.text[end] === '\\' ? 2 : 1;
    }
    if (end >= this.text.length) this.fail('the text is cut short inside a string', start);
    this.at = end + 1;
    try {
      return JSON.parse(this.text.slice(start, this.at)) as string;
    } catch {
      return this.fail('a string holds a bad escape or a raw control character', start);
    }
  }

  private scalar(): Json {
    NUMBER.lastIndex = this.at;
    const match = NUMBER.exec(this.text);
    if (match) {
      this.at = NUMBER.lastIndex;
      const isWhole = match[1] === undefined && match[2] === undefined;
      return isWhole ? exactInteger(match[0]) : Number(match[0]);
    }
    const word = WORDS.find(([spelling]) => this.text.startsWith(spelling, this.at));
    if (!word) return this.expected('a value');
    this.at += word[0].length;
    return word[1];
  }

  private peek(): string | undefined {
    WHITESPACE.lastIndex = this.at;
    WHITESPACE.test(this.text);
    this.at = WHITESPACE.lastIndex;
    return this.text[this.at];
  }

  private take(character: string): boolean {
    if (this.peek() !== character) return false;
    this.at += 1;
    return true;
  }

  private expected(what: string): never {
    const found = this.peek();
    return this.fail(
      found === undefined
        ? `the text is cut short where ${what} should follow`
        : `expected ${what} but found ${JSON.stringify(found)}`,
    );
  }

  private fail(reason: string, offset = this.at): never {
    const before = this.text.slice(0, offset);
    const column = offset - before.lastIndexOf('\n');
    throw new JsonSyntaxError(reason, offset, before.split('\n').length, column);
  }
}
