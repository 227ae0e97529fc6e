import type { Bytes } from '../bytes';
import { InputError } from '../errors';
import { isJsonLinesFile } from '../files/entries';
import type { OutgoingFile, SourceFile } from '../files/source';
import type { FileKind } from '../format/manifest';
import { countRows } from '../release/integrity';

const NEWLINE = 0x0a;
const OPEN_BRACE = 0x7b;
const QUOTE = 0x22;

/** A file that keeps its bytes. `isStated` says that a manifest gives it a count of rows. */
export function copiedFile(file: SourceFile, kind: FileKind, isStated = false): OutgoingFile {
  let lines: PlainLines | undefined;
  return {
    path: file.path,
    size: file.size,
    async *chunks() {
      lines = isJsonLinesFile(file.path) ? new PlainLines() : undefined;
      let bytes = 0;
      for await (const chunk of file.chunks()) {
        lines?.push(chunk);
        bytes += chunk.length;
        yield chunk;
      }
      if (bytes !== file.size)
        throw new InputError('it changed after it was opened. Open the release again.');
    },
    // A file that cannot be read is still carried, without a count.
    rows: async () => lines?.count ?? countRows(file, kind, isStated).catch(() => undefined),
  };
}

/**
 * Counts lines as they pass, which spares reading a long log twice. It vouches only for the usual
 * file, whose every line begins with `{"`. Any other is left to the full reader.
 */
class PlainLines {
  private lines = 0;
  private isPlain = true;
  /** How many bytes of the current line's `{"` have been seen. */
  private opened = 0;

  get count(): number | undefined {
    // A lone line may be a whole file whose lines end in carriage returns.
    return this.isPlain && this.opened !== 1 && this.lines > 1 ? this.lines : undefined;
  }

  push(chunk: Bytes): void {
    let at = 0;
    while (this.isPlain && at < chunk.length) {
      if (this.opened < 2) {
        this.isPlain = chunk[at] === (this.opened === 0 ? OPEN_BRACE : QUOTE);
        this.lines += this.opened;
        this.opened += 1;
        at += 1;
        continue;
      }
      const end = chunk.indexOf(NEWLINE, at);
      if (end < 0) return;
      this.opened = 0;
      at = end + 1;
    }
  }
}
