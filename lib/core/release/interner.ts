import { fnv } from '../fnv';
import { jsonEqual, type Json } from '../format/json';
import { typosOf } from '../format/typos';
import type { Warehouse } from '../tables/warehouse';

export interface Content<T = unknown> {
  readonly text: string;
  readonly value: T;
}

/**
 * The entries of a file as they were first read into this database. Two releases that are compared
 * mostly hold the same tasks, and one copy of each takes half the memory.
 */
export class Interner {
  private readonly byHash: Map<number, Content>;
  private readonly own: Content[] = [];

  constructor({ cache, host }: Warehouse, path: string) {
    const key = ['interned', path];
    const first =
      (host?.cache.get(key) as Content[] | undefined) ?? cache.memoize(key, () => this.own);
    // Not by the texts themselves, which may be on the shelf.
    this.byHash = new Map(first.map((content) => [fnv(content.text), content]));
  }

  /** The earlier copy of a text and its value where there is one, and otherwise what `keep` gives. */
  intern<T>(read: Content<T>, keep: () => Content<T> = () => read): Content<T> {
    const earlier = this.byHash.size > 0 ? this.byHash.get(fnv(read.text)) : undefined;
    // Another mapping may read the same text otherwise.
    const isSame =
      earlier?.text === read.text &&
      jsonEqual(earlier.value as Json, read.value as Json) &&
      typosOf(earlier.value as object).length === typosOf(read.value as object).length;
    const content = isSame ? (earlier as Content<T>) : keep();
    this.own.push(content);
    return content;
  }
}
