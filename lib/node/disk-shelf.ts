import { appendFileSync, closeSync, openSync, readSync } from 'node:fs';
import type { Shelf } from '../core/sql/connection';

/** Such a file takes about twice this in memory. Reading it again and again would cost more. */
const LARGE_FILE_BYTES = 32 * 1024 ** 2;

/** Texts, end to end in a file that is made when the first is put there. */
export class DiskShelf implements Shelf {
  readonly fromBytes = LARGE_FILE_BYTES;
  /** Where each text starts, and where the last ends. */
  private readonly bounds = [0];
  private descriptor: number | undefined;
  private isClosed = false;

  constructor(private readonly path: string) {}

  put(text: string): number {
    const bytes = Buffer.from(text);
    appendFileSync(this.open(), bytes);
    return this.bounds.push((this.bounds.at(-1) ?? 0) + bytes.length) - 2;
  }

  get(place: number): string {
    const [start = 0, end = 0] = this.bounds.slice(place, place + 2);
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.toString('utf8', 0, readSync(this.open(), bytes, 0, bytes.length, start));
  }

  close(): void {
    if (this.descriptor !== undefined && !this.isClosed) closeSync(this.descriptor);
    this.isClosed = true;
  }

  private open(): number {
    if (this.isClosed) throw new Error('The release has been closed.');
    return (this.descriptor ??= openSync(this.path, 'a+'));
  }
}
