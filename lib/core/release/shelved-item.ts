import { parseObject, type Entry } from '../files/entries';
import type { Shelf } from '../sql/connection';
import type { Item, ItemSource } from './items';

/**
 * An item of a large file. Its text is out of memory, and is parsed again whenever nobody has kept
 * its value. Whoever does keep it always gets that same object.
 */
export class ShelvedItem<T extends object> implements Item<T> {
  declare readonly value: T;
  declare readonly text: string;
  declare readonly before: string;
  readonly file: string;
  readonly line: number;
  readonly slot: number;
  readonly #shelf: Shelf;
  readonly #place: number;
  readonly #read: ItemSource<T>['read'];
  #parsed: WeakRef<T> | undefined;

  /** Each item has these as its own, so that a copy such as `{ ...item }` is whole. */
  static readonly #LAZY: PropertyDescriptorMap = {
    value: { enumerable: true, get: ShelvedItem.#valueOf },
    text: { enumerable: true, get: ShelvedItem.#textOf },
    before: { enumerable: true, get: ShelvedItem.#textOf },
  };

  constructor({ file, line, index, text }: Entry, shelf: Shelf, read: ItemSource<T>['read']) {
    [this.file, this.line, this.slot] = [file, line, index];
    [this.#shelf, this.#place, this.#read] = [shelf, shelf.put(text), read];
    Object.defineProperties(this, ShelvedItem.#LAZY);
  }

  static #textOf(this: ShelvedItem<object>): string {
    return this.#shelf.get(this.#place);
  }

  static #valueOf(this: ShelvedItem<object>): object {
    const kept = this.#parsed?.deref();
    if (kept) return kept;
    const value = this.#read(parseObject(this.text), { file: this.file, index: this.slot });
    this.#parsed = new WeakRef(value);
    return value;
  }
}
