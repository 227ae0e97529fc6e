import fc from 'fast-check';
import { expect, test } from 'vitest';
import { collectBytes, utf8 } from '../bytes';
import { countEntries } from '../files/entries';
import { memoryFile, type SourceFile } from '../files/source';
import { copiedFile } from './copied-file';

test('a copied log has the count of rows that reading it gives, however it is cut into chunks', async () => {
  const piece = fc.oneof(
    { weight: 8, arbitrary: fc.constantFrom('{"a": 1}\n', '{"b": "é"}\r\n') },
    fc.constantFrom('\n', ' ', '{', '{"', '{}', '{\n"a"', '[', '{"a": 1}\r', '\uFEFF'),
  );
  const property = fc.asyncProperty(
    fc.array(piece),
    fc.integer({ min: 1, max: 20 }),
    async (pieces, step) => {
      const bytes = utf8(pieces.join(''));
      const file: SourceFile = {
        ...memoryFile('log.jsonl', bytes),
        async *chunks() {
          for (let at = 0; at < bytes.length; at += step)
            yield await Promise.resolve(bytes.slice(at, at + step));
        },
      };
      const copy = copiedFile(file, 'events');
      expect(await collectBytes(copy.chunks())).toEqual(bytes);
      expect(await copy.rows()).toBe(await countEntries(file));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 500 });
});
