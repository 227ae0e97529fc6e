/** A list counts by its JSON, and anything else by its identity. */
export type CacheKey = string | object;

const MAX_TEXTS = 4_096;
const MAX_TEXT_LENGTH = 40;

/** With a `limit`, the entry that was used longest ago is evicted. */
export class Cache<Entry = unknown> {
  private readonly entries = new Map<CacheKey, Entry>();
  /** A part of this cache, which also goes once its owner is out of use. */
  scope: (owner: object) => Cache = memoize(() => new Cache());

  constructor(
    private readonly limit = Infinity,
    private readonly onEvict?: (entry: Entry) => void,
  ) {}

  get(key: CacheKey): Entry | undefined {
    return this.entries.get(idOf(key));
  }

  set(key: CacheKey, entry: Entry): void {
    const id = idOf(key);
    this.entries.delete(id);
    this.entries.set(id, entry);
    if (this.entries.size <= this.limit) return;
    const [oldest] = this.entries;
    if (oldest && this.entries.delete(oldest[0])) this.onEvict?.(oldest[1]);
  }

  /** Leaves alone any other entry that has taken the key since. */
  delete(key: CacheKey, entry: Entry): void {
    if (this.get(key) === entry) this.entries.delete(idOf(key));
  }

  /** A promise that rejects is forgotten, so that the next caller tries again. */
  memoize<T extends Entry>(key: CacheKey, compute: () => T): T {
    const id = idOf(key);
    const known = this.entries.get(id) as T;
    if (known !== undefined || this.entries.has(id)) {
      if (this.limit < Infinity) this.set(id, known);
      return known;
    }
    const entry = compute();
    this.set(id, entry);
    if (entry instanceof Promise) entry.catch(() => this.delete(id, entry));
    return entry;
  }

  clear(): void {
    this.entries.clear();
    this.scope = memoize(() => new Cache());
  }
}

function idOf(key: CacheKey): CacheKey {
  return Array.isArray(key) ? JSON.stringify(key) : key;
}

/** For a pure function of an object that never changes. An entry lives as long as its object. */
export function memoize<Subject extends object, Rest extends unknown[], T>(
  compute: (subject: Subject, ...rest: Rest) => T,
): (subject: Subject, ...rest: Rest) => T {
  const entries = new WeakMap<Subject, T>();
  return (subject, ...rest) => {
    let entry = entries.get(subject);
    if (entry !== undefined) return entry;
    entries.set(subject, (entry = compute(subject, ...rest)));
    if (entry instanceof Promise) entry.catch(() => entries.delete(subject));
    return entry;
  };
}

/** For a pure function of a short text, such as a date. Only recent answers are kept. */
export function memoizeText<T>(compute: (text: string) => T): (text: string) => T {
  const entries = new Map<string, T>();
  return (text) => {
    let entry = entries.get(text);
    if (entry !== undefined) return entry;
    entry = compute(text);
    if (entry === undefined || text.length > MAX_TEXT_LENGTH) return entry;
    if (entries.size >= MAX_TEXTS) entries.clear();
    entries.set(text, entry);
    return entry;
  };
}

/** Runs `load` at most once, unless it fails. Only that call's arguments count. */
export function once<T, Args extends unknown[] = []>(
  load: (...args: Args) => Promise<T>,
): (...args: Args) => Promise<T> {
  const cache = new Cache();
  return (...args) => cache.memoize(load, () => load(...args));
}
