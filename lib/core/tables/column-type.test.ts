import { describe, expect, test } from 'vitest';
import { eventOf, playShop } from '../../../test/engine-fixture';
import { parquet, type Files } from '../../../test/files';
import { SMALL_TABLE_ROWS } from '../engine/state/table-loader';
import { memberAt, type Json } from '../format/json';
import type { LiveEpisode } from '../play/live-episode';

const UUID = '0a1b2c3d-0000-4000-8000-00000000abcd';

/** Column, its SQL, another spelling of that value, how that is stored, and what does not fit. */
const COLUMNS: [string, string, Json, Json, Json[]][] = [
  ['long', '9007199254740993', 9007199254740993n, 9007199254740993n, [1.5, '7', 2n ** 63n]],
  ['short', '7::SMALLINT', 7, 7, [40_000]],
  ['price', '19.90::DECIMAL(6,2)', '19.9', '19.90', ['19.999', '12345.00', 'cheap']],
  ['ratio', '0.1::FLOAT', 0.1, 0.1, ['0.1']],
  ['open', 'true', true, true, [1, 'true']],
  ['day', "DATE '2026-03-01'", '2026-03-01', '2026-03-01', ['2026-02-30', '2026-03-01T09:00:00Z']],
  [
    'naive',
    "TIMESTAMP '2026-03-01 09:00:00.5'",
    '2026-03-01T09:00:00.500Z',
    '2026-03-01T09:00:00.5',
    ['soon'],
  ],
  [
    'zoned',
    "TIMESTAMPTZ '2026-03-01 09:00:00Z'",
    '2026-03-01T19:00+10:00',
    '2026-03-01T09:00:00Z',
    [5],
  ],
  ['clock', "TIME '09:30:00'", '09:30', '09:30:00', ['25:00']],
  [
    'seen_at',
    "'2026-03-01T23:00:00Z'",
    '2026-03-02T09:00:00+10:00',
    '2026-03-02T09:00:00+10:00',
    ['later'],
  ],
  ['uuid', `'${UUID}'::UUID`, UUID.toUpperCase(), UUID, ['abc']],
  [
    'parts',
    "[{'cost': 1.50::DECIMAL(4,2)}]",
    [{ cost: '1.5' }],
    [{ cost: '1.50' }],
    [{}, [{ size: 1 }]],
  ],
];

function playThings(
  files: Files,
  columns: string[],
  key: string | string[] = 'id',
): Promise<LiveEpisode> {
  const thing = { table: 'things', key: 'args.key' };
  const tools = columns.flatMap((column) => [
    {
      name: `set_${column}`,
      target: thing,
      effects: [{ ...thing, set: { [column]: 'args.value' } }],
    },
    {
      name: `add_${column}`,
      effects: [{ ...thing, op: 'insert', set: { [column]: 'args.value' } }],
    },
    {
      name: `find_${column}`,
      reads: { rows: { table: 'things', where: { [column]: 'args.value' }, limit: 3 } },
      returns: ['rows'],
    },
  ]);
  return playShop({ tools, tables: { things: { key } }, files });
}

async function found(episode: LiveEpisode, column: string, value: Json): Promise<unknown[]> {
  const rows = memberAt((await eventOf(episode, `find_${column}`, { value })).result, 'rows');
  return Array.isArray(rows) ? rows.map((row) => memberAt(row, 'id')) : [rows];
}

describe.each([3, SMALL_TABLE_ROWS + 1])('in a Parquet table of %i rows', (rows) => {
  test.each(COLUMNS)(
    '%s is compared and checked as its type',
    async (name, sql, same, stored, misfits) => {
      const select = `SELECT range AS id, CASE WHEN range = 1 THEN ${sql} END AS "${name}" FROM range(${rows})`;
      const episode = await playThings({ 'state/things.parquet': await parquet(select) }, [name]);
      expect(await found(episode, name, same)).toEqual([1]);

      const written = await eventOf(episode, `set_${name}`, { key: 0, value: same });
      expect(written.changes[0]?.set).toEqual({ [name]: stored });
      expect(await found(episode, name, same)).toEqual([0, 1]);
      expect((await found(episode, name, null))[0]).toBe(2);
      for (const value of misfits) {
        const { message } = await eventOf(episode, `set_${name}`, { key: 0, value });
        expect(message).toContain(`things.${name} holds`);
      }
    },
  );
});

test('keys that one double would hold are two rows', async () => {
  const episode = await playThings(
    { 'state/things.jsonl': '{"id": 9007199254740993, "n": 0}\n{"id": 9007199254740992, "n": 0}' },
    ['n'],
  );
  expect(await found(episode, 'n', 0)).toEqual([9007199254740992n, 9007199254740993n]);
  await episode.call('set_n', { key: 9007199254740993n, value: 1 });
  expect(await found(episode, 'n', 0)).toEqual([9007199254740992n]);
});

test('a CSV table with a composite key is read in key order', async () => {
  const files = { 'state/things.csv': 'zone,id,n\nb,1,0\na,10,0\na,9,0\n' };
  const episode = await playThings(files, ['n'], ['zone', 'id']);
  expect(await found(episode, 'n', 0)).toEqual([9, 10, 1]);
  expect((await eventOf(episode, 'set_n', { key: ['a', 9], value: 1 })).changes[0]?.key).toEqual([
    'a',
    9,
  ]);
  expect((await eventOf(episode, 'set_n', { key: 'a', value: 1 })).message).toContain('not a key');
});

test('a column of nulls and a table without rows take anything', async () => {
  const value = { any: [1, 'thing'] };
  const nulls = await playThings({ 'state/things.jsonl': '{"id": 1, "n": null}' }, ['n']);
  expect((await eventOf(nulls, 'set_n', { key: 1, value })).outcome).toBe('applied');
  const empty = await playThings({ 'state/things.jsonl': '' }, ['n']);
  for (const key of [10, 9]) await empty.call('add_n', { key, value });
  expect(await found(empty, 'n', value)).toEqual([9, 10]);
});

test('constructor and __proto__ are ordinary columns', async () => {
  const files = { 'state/things.jsonl': '{"id": 1, "constructor": 1, "__proto__": 2}' };
  const episode = await playThings(files, ['constructor', '__proto__']);
  await episode.call('set___proto__', { key: 1, value: 5 });
  expect([await found(episode, '__proto__', 5), await found(episode, 'constructor', 1)]).toEqual([
    [1],
    [1],
  ]);
});

test('a table that cannot be read is an error, and never an empty table', async () => {
  const episode = await playThings({ 'state/things.parquet': 'not parquet' }, ['n']);
  expect((await eventOf(episode, 'set_n', { key: 1, value: 1 })).message).toContain(
    'cannot be read',
  );
});
