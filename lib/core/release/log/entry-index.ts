import { countWhile } from '../../bisect';
import { concatBytes, type Bytes } from '../../bytes';
import { InputError, messageOf, type Problem } from '../../errors';
import {
  lineProblem,
  parseObject,
  readSpans,
  spanText,
  unreadable,
  type Entry,
} from '../../files/entries';
import type { SourceFile } from '../../files/source';
import type { Span } from '../../files/splitters';
import { decodeUtf8 } from '../../files/text';
import { isJsonObject, type JsonObject } from '../../format/json';
import { parsePlainJson } from '../../format/parse-json';
import type { SqlConnection } from '../../sql/connection';
import { overlapping } from '../../threads';
import { NO_ENTRY, type EntryFacts, type Page } from './page';
import { PageWriter, type KnownFacts } from './page-writer';

/** Reading this much in between costs less than another read. */
const GAP_BYTES = 64 * 1024;
const READS_AT_ONCE = 8;
const ENTRIES_WORTH_A_TURN = 200;
/** Some tens of milliseconds of work. */
const BYTES_PER_TURN = 2 * 1024 * 1024;

export interface StoredEntry extends Omit<EntryFacts, 'start' | 'length' | 'previous'> {
  file: string;
  text: string;
}

/** Takes in the entries of one file. It throws to refuse one. */
export interface Taker<Gist> {
  read(entry: Entry): Gist;
  /** Is told the entry's number too. */
  take(gist: Gist, number: number): Omit<KnownFacts, 'isPlain'>;
  /** Is given a refused line's text too. */
  report: (problem: Problem, text?: string) => void;
  ahead: Ahead<Gist> | undefined;
}

/** Gives the gists of many entries at once. Any that it leaves out is read in its turn. */
export interface Ahead<Gist> {
  width: number;
  /** Whether `JSON.parse` is known to read those entries exactly. */
  isPlain: boolean;
  read(spans: Span[]): Promise<(Gist | undefined)[]>;
}

/** Entries of one file, end to end. Between threads, bytes are copied far sooner than objects. */
export interface PackedEntries {
  file: string;
  bytes: Bytes;
  /** For each entry: its length, line, episode, count and `isPlain`. */
  facts: Int32Array;
}

interface Stretch {
  page: Page;
  entries: number[];
}

const entryCounts = new WeakMap<SourceFile, number>();

/** How many entries a file has, where it has been read to its end already. */
export function knownEntryCount(file: SourceFile): number | undefined {
  return entryCounts.get(file);
}

/** Where each entry of some files lies. The text stays in the files, and is parsed when asked for. */
export class EntryIndex {
  readonly pages: Page[] = [];
  /** The size of the entries' text. */
  bytes = 0;

  async add<Gist>(sql: SqlConnection, file: SourceFile, taker: Taker<Gist>): Promise<void> {
    const { ahead } = taker;
    const writer = await PageWriter.open(sql, file, this.pages.at(-1)?.end ?? 0);
    const atEnd: Problem[] = [];
    const batches = overlapping(
      spansOf(file, (problem) => atEnd.push(problem)),
      ahead?.width ?? 1,
      async (spans) => ({ spans, gists: (await ahead?.read(spans)) ?? [] }),
    );
    let index = 0;
    let turnEnd = BYTES_PER_TURN;
    for await (const { spans, gists } of batches) {
      for (const [at, span] of spans.entries()) {
        const facts = takeSpan(
          taker,
          { file: file.path, span, index, number: writer.next },
          gists[at],
        );
        if (facts) writer.add(span, facts);
        this.bytes += span.end - span.start;
        // Release the bytes: V8 may have put the span in its old generation, which would retain the
        // whole chunk.
        span.bytes = null;
        index += 1;
      }
      const end = spans.at(-1)?.end ?? 0;
      if (end < turnEnd) continue;
      turnEnd = end + BYTES_PER_TURN;
      this.pages.push(...(await writer.take('full')));
      await sql.turn?.();
    }
    for (const problem of atEnd) taker.report(problem);
    this.pages.push(...(await writer.take('all')));
  }

  /** Adds to `entries` those of the chain that ends at `last`. */
  follow(last: number, entries: number[]): void {
    let page: Page | undefined;
    for (let entry = last; entry !== NO_ENTRY; entry = page.facts(entry).previous) {
      if (!page || entry < page.first) page = this.pageOf(entry);
      entries.push(entry);
    }
  }

  /** Visits these entries in the order of the files. */
  async read(
    sql: SqlConnection,
    entries: readonly number[],
    visit: (entry: StoredEntry) => void,
  ): Promise<void> {
    for await (const { page, entries: held, bytes, base } of this.fetch(sql, entries))
      for (const entry of held) visit(storedEntry(page, entry, bytes, base));
  }

  /** As `read`, but leaves the decoding to whoever unpacks them. */
  async pack(sql: SqlConnection, entries: readonly number[]): Promise<PackedEntries[]> {
    const packed: PackedEntries[] = [];
    for await (const { page, entries: held, bytes, base } of this.fetch(sql, entries)) {
      const own = held.map((one) =>
        bytes.subarray(page.startOf(one) - base, page.endOf(one) - base),
      );
      const facts = held.flatMap((one) => {
        const { length, line, episode, count, isPlain } = page.facts(one);
        return [length, line, episode, count, isPlain];
      });
      packed.push({ file: page.file, bytes: concatBytes(own), facts: Int32Array.from(facts) });
    }
    return packed;
  }

  private async *fetch(
    sql: SqlConnection,
    entries: readonly number[],
  ): AsyncGenerator<Stretch & { bytes: Bytes; base: number }> {
    const stretches = this.stretchesOf(Int32Array.from(entries).sort());
    for (let at = 0; at < stretches.length; at += READS_AT_ONCE) {
      const some = stretches.slice(at, at + READS_AT_ONCE);
      const read = await Promise.all(
        some.map(({ page, entries: held }) => bytesOf(page, held[0] ?? 0, held.at(-1) ?? 0)),
      );
      for (const [index, { page, entries: held }] of some.entries()) {
        if (index > 0 && held.length > ENTRIES_WORTH_A_TURN) await sql.turn?.();
        const bytes = read[index] ?? new Uint8Array();
        yield { page, entries: held, bytes, base: page.startOf(held[0] ?? 0) };
      }
    }
  }

  private stretchesOf(entries: Int32Array): Stretch[] {
    const stretches: Stretch[] = [];
    let end = 0;
    for (const entry of entries) {
      let last = stretches.at(-1);
      if (!last || entry >= last.page.end || last.page.startOf(entry) - end > GAP_BYTES) {
        last = { page: this.pageOf(entry), entries: [] };
        stretches.push(last);
      }
      last.entries.push(entry);
      end = last.page.endOf(entry);
    }
    return stretches;
  }

  private pageOf(entry: number): Page {
    const { pages } = this;
    const page = pages[countWhile(pages.length, (at) => (pages[at]?.end ?? 0) <= entry)];
    if (!page) throw new Error(`The log has no entry ${entry}.`);
    return page;
  }
}

export async function bytesOf(page: Page, first: number, last: number): Promise<Bytes> {
  try {
    return await page.read(first, last);
  } catch (error) {
    throw new InputError(`${page.file} cannot be read: ${messageOf(error)}.`);
  }
}

/** `bytes` begin at `base` in the page. */
export function storedEntry(page: Page, entry: number, bytes: Bytes, base: number): StoredEntry {
  const facts = page.facts(entry);
  const start = facts.start - base;
  const text = decodeUtf8(bytes.subarray(start, start + facts.length));
  const { line, episode, count, isPlain } = facts;
  return { file: page.file, text, line, episode, count, isPlain };
}

/** Empties the list, so that the bytes can go while the episodes are worked on. */
export function* unpackEntries(packed: PackedEntries[]): Generator<StoredEntry> {
  for (const { file, bytes, facts } of packed.splice(0)) {
    let end = 0;
    for (let at = 0; at < facts.length; at += 5) {
      const [length = 0, line = 0, episode = 0, count = 0, isPlain = 0] = facts.subarray(
        at,
        at + 5,
      );
      end += length;
      const text = decodeUtf8(bytes.subarray(end - length, end));
      yield { file, text, line, episode, count, isPlain };
    }
  }
}

export function parseStored({ text, isPlain }: StoredEntry): JsonObject {
  return isPlain ? (JSON.parse(text) as JsonObject) : parseObject(text);
}

/** Undefined where it is refused. `known` is its gist, if that has been read already. */
function takeSpan<Gist>(
  taker: Taker<Gist>,
  { file, span, index, number }: { file: string; span: Span; index: number; number: number },
  known: Gist | undefined,
): KnownFacts | undefined {
  let text: string | undefined;
  try {
    let [gist, isPlain] = [known, Number(taker.ahead?.isPlain)];
    if (gist === undefined) {
      text = spanText(span);
      const plain = parsePlainJson(text);
      const value = isJsonObject(plain) ? plain : parseObject(text);
      gist = taker.read({ file, line: span.line, index, text, value });
      isPlain = Number(value === plain);
    }
    const { episode, previous, count } = taker.take(gist, number);
    return { episode, previous, count, isPlain };
  } catch (error) {
    taker.report(lineProblem({ file, line: span.line }, error), text);
    return undefined;
  }
}

/** Yields the entries before a read error, too. */
async function* spansOf(
  file: SourceFile,
  report: (problem: Problem) => void,
): AsyncGenerator<Span[]> {
  try {
    let count = 0;
    for await (const spans of readSpans(file, report)) {
      count += spans.length;
      yield spans;
    }
    entryCounts.set(file, count);
  } catch (error) {
    report(unreadable(file.path, error));
  }
}
