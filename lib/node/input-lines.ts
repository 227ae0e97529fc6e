import type { Readable } from 'node:stream';
import type { Bytes } from '../core/bytes';
import { LineSplitter, type Span } from '../core/files/splitters';

/** The lines that are not blank. `node:readline` also splits at U+2028, which JSON strings may hold. */
export async function* inputLines(input: Readable): AsyncGenerator<Span> {
  const splitter = new LineSplitter();
  for await (const chunk of input as AsyncIterable<Bytes>) yield* splitter.push(chunk);
  yield* splitter.finish();
}
