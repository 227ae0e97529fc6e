import { parseObject, type Entry } from '../files/entries';
import type { Shelf } from '../sql/connection';
import type { Content } from './interner';
import type { Item, ItemSource } from './items';

/**
 * Its text is out of memory, and is parsed again whenever nobody has kept its value. Whoever does
 * keep it always gets that same object.
 */
export class ShelvedContent<T extends object> implements Content<T> {
  private readonly file: string;
  private readonly index: number;
  private readonly place: number;
  private parsed: WeakRef<T> | undefined;

  constructor(
    { file, index, text }: Entry,
    private readonly shelf: Shelf,
    private readonly read: ItemSource<T>['read'],
  ) {
    [this.file, this.index, this.place] = [file, index, shelf.put(text)];
  }

  get text(): string {
    return this.shelf.get(this.place);
  }

  get value(): T {
    const kept = this.parsed?.deref();
    if (kept) return kept;
    const value = this.read(parseObject(this.text), { file: this.file, index: this.index });
    this.parsed = new WeakRef(value);
    return value;
  }
}

/** An item of a large file, which asks for its content each time. */
export class ShelvedItem<T> implements Item<T> {
  declare readonly value: T;
  declare readonly text: string;
  declare readonly before: string;
  readonly file: string;
  readonly line: number;
  readonly slot: number;
  readonly #content: Content<T>;

  /** Each item has these as its own, so that a copy such as `{ ...item }` is whole. */
  static readonly #LAZY: PropertyDescriptorMap = {
    value: { enumerable: true, get: ShelvedItem.#valueOf },
    text: { enumerable: true, get: ShelvedItem.#textOf },
    before: { enumerable: true, get: ShelvedItem.#textOf },
  };

  constructor({ file, line, index }: Entry, content: Content<T>) {
    [this.file, this.line, this.slot, this.#content] = [file, line, index, content];
    Object.defineProperties(this, ShelvedItem.#LAZY);
  }

  static #textOf(this: ShelvedItem<unknown>): string {
    return this.#content.text;
  }

  static #valueOf(this: ShelvedItem<unknown>): unknown {
    return this.#content.value;
  }
}
