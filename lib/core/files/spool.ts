import { concatBytes, utf8, type Bytes } from '../bytes';
import { stringifyJson } from '../format/json';
import { memoryFile, type SourceFile } from './source';

const PAGE_BYTES = 2 * 1024 * 1024;

type Page = Pick<SourceFile, 'slice'>;

/** Keeps bytes out of memory. Without one they go to a `Blob`, which a browser pages to disk. */
export type Stash = (bytes: Bytes) => Promise<Page>;

/** A file that is written a line or a piece at a time, and of which memory holds one page. */
export class Spool {
  private readonly pages: { start: number; end: number; bytes: Promise<Page> }[] = [];
  private lines: Bytes[] = [];
  size = 0;

  constructor(
    private readonly path: string,
    private readonly stash?: Stash,
  ) {}

  write(value: unknown): Promise<void> {
    return this.writeBytes(utf8(`${stringifyJson(value)}\n`));
  }

  async writeBytes(line: Bytes): Promise<void> {
    this.lines.push(line);
    this.size += line.length;
    if (this.size - (this.pages.at(-1)?.end ?? 0) >= PAGE_BYTES) await this.flush(this.stash);
  }

  /** All that has been written. */
  async file(): Promise<SourceFile> {
    await this.flush();
    const pages = [...this.pages];
    return {
      path: this.path,
      size: this.size,
      isSeekable: true,
      async *chunks() {
        for (const { start, end, bytes } of pages) yield await (await bytes).slice(0, end - start);
      },
      async slice(from, to) {
        const parts = pages
          .filter(({ start, end }) => start < to && end > from)
          .map(async ({ start, end, bytes }) =>
            (await bytes).slice(Math.max(from - start, 0), Math.min(to, end) - start),
          );
        return concatBytes(await Promise.all(parts));
      },
    };
  }

  private async flush(stash?: Stash): Promise<void> {
    const page = concatBytes(this.lines);
    const end = this.size;
    this.lines = [];
    if (page.length === 0) return;
    // Listed before it is stored, since another caller may write or read meanwhile.
    const bytes = stash?.(page) ?? Promise.resolve(memoryFile(this.path, page));
    this.pages.push({ start: end - page.length, end, bytes });
    await bytes;
  }
}
