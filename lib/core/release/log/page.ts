import type { Bytes } from '../../bytes';
import type { ByteRanges } from '../../sql/connection';

/** Marks the end of a chain of entries. */
export const NO_ENTRY = -1;

/** Where one entry lies, and what only reading the log from its start could tell of it. */
export interface EntryFacts {
  /** In bytes, from the start of its page. */
  start: number;
  length: number;
  line: number;
  /** The number of the episode that it belongs to. */
  episode: number;
  /** The number of the episode's event before it in the files. */
  previous: number;
  /** Its `seq`, in a log that states none, and otherwise 0. */
  count: number;
  /** 1 where `JSON.parse` reads it exactly. */
  isPlain: number;
}

const NAMES = ['start', 'length', 'line', 'episode', 'back', 'count'] as const;
type Fields<T> = Record<(typeof NAMES)[number], T>;

function fieldsOf<T>(make: (name: (typeof NAMES)[number]) => T): Fields<T> {
  return Object.fromEntries(NAMES.map((name) => [name, make(name)])) as Fields<T>;
}

export class FactList {
  readonly fields = fieldsOf((): number[] => []);

  push(entry: number, facts: EntryFacts): void {
    const { start, length, line, episode, back, count } = this.fields;
    start.push(facts.start);
    // An entry is far shorter than 2^30 bytes, which leaves a bit to spare.
    length.push(facts.length * 2 + facts.isPlain);
    line.push(facts.line);
    episode.push(facts.episode);
    back.push(facts.previous === NO_ENTRY ? 0 : entry - facts.previous);
    count.push(facts.count);
  }
}

/** Whole numbers, each in as few bytes as their range needs. */
class Narrowed {
  private readonly least: number;
  private readonly excess: Uint8Array | Uint16Array | Uint32Array;

  constructor(numbers: readonly number[]) {
    const least = numbers.reduce((one, other) => Math.min(one, other));
    const range = numbers.reduce((one, other) => Math.max(one, other)) - least;
    const List = range < 2 ** 8 ? Uint8Array : range < 2 ** 16 ? Uint16Array : Uint32Array;
    this.least = least;
    this.excess = new List(range === 0 ? [] : numbers.map((number) => number - least));
  }

  at(index: number): number {
    return this.least + (this.excess[index] ?? 0);
  }
}

/** A few megabytes of one file's entries. It holds about a dozen bytes for each, and none of their text. */
export class Page {
  private readonly fields: Fields<Narrowed>;
  /** The number after that of its last entry. */
  readonly end: number;

  constructor(
    readonly file: string,
    /** The number of its first entry. Entries are numbered through all the files. */
    readonly first: number,
    { fields }: FactList,
    private readonly bytes: ByteRanges,
    private readonly offset: number,
  ) {
    this.fields = fieldsOf((name) => new Narrowed(fields[name]));
    this.end = first + fields.start.length;
  }

  facts(entry: number): EntryFacts {
    const { fields } = this;
    const at = entry - this.first;
    const [length, back] = [fields.length.at(at), fields.back.at(at)];
    return {
      start: fields.start.at(at),
      length: length >> 1,
      line: fields.line.at(at),
      episode: fields.episode.at(at),
      previous: back === 0 ? NO_ENTRY : entry - back,
      count: fields.count.at(at),
      isPlain: length & 1,
    };
  }

  startOf(entry: number): number {
    return this.fields.start.at(entry - this.first);
  }

  endOf(entry: number): number {
    return this.startOf(entry) + (this.fields.length.at(entry - this.first) >> 1);
  }

  /** The bytes from the start of one entry to the end of another. */
  read(firstEntry: number, lastEntry: number): Promise<Bytes> {
    const { offset } = this;
    return this.bytes.slice(offset + this.startOf(firstEntry), offset + this.endOf(lastEntry));
  }
}
