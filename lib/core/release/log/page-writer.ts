import { concatBytes, type Bytes } from '../../bytes';
import { memoryFile, type SourceFile } from '../../files/source';
import type { Span } from '../../files/splitters';
import { openText } from '../../files/text';
import type { ByteRanges, SqlConnection } from '../../sql/connection';
import { FactList, Page, type EntryFacts } from './page';

const PAGE_BYTES = 2 * 1024 * 1024;
const MARK_BYTES = 3;
const NEWLINE = Uint8Array.of(0x0a);

export type KnownFacts = Omit<EntryFacts, 'start' | 'length' | 'line'>;

interface Unfinished {
  first: number;
  /** Where it starts in the file's text. */
  offset: number;
  size: number;
  facts: FactList;
  /** Its entries' bytes, where they cannot be read from the file again. */
  copies: Bytes[];
}

/** Notes where the entries of one file lie. Compressed or transcoded text is set aside as it passes. */
export class PageWriter {
  private readonly unfinished: Unfinished[] = [];

  private constructor(
    private readonly sql: SqlConnection,
    private readonly file: SourceFile,
    /** Where the text starts among the file's own bytes. Undefined where it is not among them. */
    private readonly textStart: number | undefined,
    /** The number that the next entry gets. */
    public next: number,
  ) {}

  static async open(sql: SqlConnection, file: SourceFile, first: number): Promise<PageWriter> {
    return new PageWriter(sql, file, await textStartOf(file), first);
  }

  add(span: Span, { episode, previous, count, isPlain }: KnownFacts): void {
    let page = this.unfinished.at(-1);
    if (!page || span.start - page.offset > PAGE_BYTES) {
      page = { first: this.next, offset: span.start, size: 0, facts: new FactList(), copies: [] };
      this.unfinished.push(page);
    }
    const length = span.end - span.start;
    let start = span.start - page.offset;
    if (this.textStart === undefined && span.bytes) {
      start = page.size;
      page.size += length + NEWLINE.length;
      page.copies.push(span.bytes, NEWLINE);
    }
    page.facts.push(this.next, {
      start,
      length,
      line: span.line,
      episode,
      previous,
      count,
      isPlain,
    });
    this.next += 1;
  }

  /** The pages that are full or, at the end of the file, all that are left. */
  async take(which: 'full' | 'all'): Promise<Page[]> {
    const { file, textStart, unfinished } = this;
    const pages: Page[] = [];
    const count = unfinished.length - Number(which === 'full');
    for (const { first, offset, facts, copies } of unfinished.splice(0, count)) {
      pages.push(
        textStart === undefined
          ? new Page(file.path, first, facts, await this.setAside(concatBytes(copies)), 0)
          : new Page(file.path, first, facts, file, textStart + offset),
      );
    }
    return pages;
  }

  private async setAside(bytes: Bytes): Promise<ByteRanges> {
    return (await this.sql.stash?.(bytes)) ?? memoryFile(this.file.path, bytes);
  }
}

async function textStartOf(file: SourceFile): Promise<number | undefined> {
  // A file in a zip cannot be read from the middle.
  if (file.handle === undefined && !file.isSeekable) return undefined;
  try {
    const head = { ...memoryFile(file.path, await file.slice(0, 64)), encoding: file.encoding };
    const { gzip, encoding, marked } = (await openText(head)).storage;
    if (gzip || encoding !== 'utf-8') return undefined;
    return marked ? MARK_BYTES : 0;
  } catch {
    // Reading the file says what is wrong with it.
    return undefined;
  }
}
