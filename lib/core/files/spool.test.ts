import fc from 'fast-check';
import { expect, test } from 'vitest';
import { memoryFile, readAll } from './source';
import { Spool } from './spool';

test('full pages leave memory, and any range of the file reads back', async () => {
  let stashed = 0;
  const spool = new Spool('a.jsonl', (bytes) => {
    stashed += bytes.length;
    return Promise.resolve(memoryFile('page', bytes));
  });
  const values = Array.from({ length: 50 }, (_, at) => ({ at, text: `é${at}`.repeat(25_000) }));
  for (const value of values) await spool.write(value);
  const file = await spool.file();
  const whole = Buffer.from(values.map((value) => `${JSON.stringify(value)}\n`).join(''));

  expect(whole.length - stashed).toBeLessThan(2 * 1024 * 1024);
  expect(whole.equals(await readAll(file))).toBe(true);
  const offset = fc.nat(whole.length + 10);
  const property = fc.asyncProperty(offset, offset, async (one, other) => {
    const [start, end] = [Math.min(one, other), Math.max(one, other)];
    return whole.subarray(start, end).equals(await file.slice(start, end));
  });
  await fc.assert(property, { seed: 18, numRuns: 20 });
});

test('two callers may write and read while a page is being stored', async () => {
  const waiting: (() => void)[] = [];
  const spool = new Spool(
    'a',
    (bytes) => new Promise((resolve) => waiting.push(() => resolve(memoryFile('page', bytes)))),
  );
  const pages = [1, 2].map((byte) => new Uint8Array(2 * 1024 * 1024).fill(byte));
  const writes = pages.map((page) => spool.writeBytes(page));
  const middle = (await spool.file()).slice(spool.size / 2 - 1, spool.size / 2 + 1);
  for (const store of waiting.reverse()) store();
  await Promise.all(writes);
  expect([...(await middle)]).toEqual([1, 2]);
});
