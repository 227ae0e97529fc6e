import { describe, expect, it } from 'vitest';
import { depotFiles, depotTask, manifestWith } from '../../../test/depot-fixture';
import { diff } from '../../../test/diff-fixture';
import { parquet, type Files } from '../../../test/files';
import { fromPandas } from '../../../test/inputs/from-pandas';
import { HOSTS } from '../../../test/inputs/hosts';
import { jsonLinesText } from '../format/json';
import { describeDiff } from './describe';

const KEYED = { 'manifest.json': manifestWith({ t: { key: 'id' } }) };
const csv = (value: string): Files => ({ ...KEYED, 'state/t.csv': `id,v\n1,${value}\n` });
const jsonl = (value: string): Files => ({ ...KEYED, 'state/t.jsonl': `{"id":1,"v":${value}}\n` });
const typed = async (value: string): Promise<Files> => ({
  ...KEYED,
  'state/t.parquet': await parquet(`SELECT 1 AS id, ${value} AS v`),
});

describe('values', () => {
  const [long, near] = ['1234567890.123456789', '1234567890.123456788'];
  const endless = `0.${'3'.repeat(50)}`;

  it.each<[string, Files, Files]>([
    ['a long decimal in CSV', csv(long), csv(near)],
    ['a long decimal in JSON', jsonl(long), jsonl(near)],
    ['a nested long decimal', jsonl(`{"a":[${long}]}`), jsonl(`{"a":[${near}]}`)],
    ['a decimal beyond any type', jsonl(`${endless}1`), jsonl(`${endless}2`)],
    ['a number too large for a double', jsonl('1e400'), jsonl('2e400')],
    ['a number too small for one', jsonl('1.5e-400'), jsonl('0')],
    ['a decimal and the double nearest to it', csv('0.10000000000000000001'), jsonl('0.1')],
    ['a nanosecond in text', csv('2026-03-01T00:00:00.000000001Z'), csv('2026-03-01T00:00:00Z')],
    ['an empty string and a missing value', csv(''), jsonl('""')],
  ])('differ in %s', async (_name, before, after) => {
    const [table] = (await diff(before, after)).tables.changed;
    expect(table?.counts).toEqual({ added: 0, removed: 0, changed: 1 });
    const [cell] = table?.rows.changed[0]?.cells ?? [];
    expect(cell?.before).not.toEqual(cell?.after);
  });

  it.each<[string, Files, Files]>([
    ['a long decimal in two formats', csv(long), jsonl(`${long}0`)],
    ['a nested long decimal with a zero more', jsonl(`[${long}]`), jsonl(`[${long}0]`)],
    ['a quoted empty string', csv('""'), jsonl('""')],
  ])('are the same in %s', async (_name, before, after) => {
    expect((await diff(before, after)).differs).toBe(false);
  });

  it('differ from a typed time by a nanosecond', async () => {
    const time = await typed("TIME '09:30:00'");
    expect((await diff(time, jsonl('"09:30:00.000"'))).differs).toBe(false);
    expect((await diff(time, jsonl('"09:30:00.000000001"'))).differs).toBe(true);
  });

  it.each(HOSTS)(
    'differ in the nanoseconds of instants and durations, in the $name',
    async (host) => {
      const side = (name: string): Files => ({ ...KEYED, 'state/t.parquet': fromPandas(name) });
      const { tables } = await diff(side('fine'), side('finer'), host);
      expect(tables.changed[0]?.rows.changed).toMatchObject([
        {
          id: '1',
          cells: [{ column: 'seen', after: expect.stringContaining('.000000002') as string }],
        },
        { id: '2', cells: [{ column: 'took', before: '00:00:00.000000001' }] },
      ]);
    },
  );

  it.each(HOSTS)('differ in the nanoseconds of a time of day, in the $name', async (host) => {
    const side = (time: string): Promise<Files> => typed(`TIME_NS '${time}'`);
    const [before, after] = [await side('09:30:00.000000001'), await side('09:30:00.000000002')];
    const { tables } = await diff(before, after, host);
    expect(tables.changed[0]?.rows.changed).toMatchObject([
      { cells: [{ before: '09:30:00.000000001', after: '09:30:00.000000002' }] },
    ]);
  });

  it('differ in the unit that a line of units gives them', async () => {
    const weighed = (line: string): Files => ({ ...KEYED, 'state/t.csv': `id,v\n${line}1,5\n` });
    const { tables } = await diff(weighed(',kg\n'), weighed(',lb\n'));
    expect(tables.changed[0]?.schema).toEqual([{ field: 'units.v', before: 'kg', after: 'lb' }]);
    expect((await diff(weighed(',kg\n'), weighed(''))).differs).toBe(false);
  });

  it('differ in the last digit of what a task expects', async () => {
    const changes = [{ table: 'parcels', key: 'P1', set: { kg: 'KG' } }];
    const line = jsonLinesText([depotTask(1, { expected_state: { changes } })]);
    const expecting = (kg: string): Files =>
      depotFiles({ 'tasks.jsonl': line.replace('"KG"', kg) });
    const { tasks } = await diff(expecting(long), expecting(near));
    expect(tasks.changed).toMatchObject([{ id: 'T1', grading: true }]);
  });

  it('of a table with one column may hold a separator', async () => {
    const list = (values: string): Files => ({ 'state/t.csv': `name\n${values}` });
    const [table] = (await diff(list('x\n'), list('x\na;b\n'))).tables.changed;
    expect(table?.rows).toMatchObject({ added: [{ row: { name: 'a;b' } }], removed: [] });
  });
});

describe('doubts about reading', () => {
  const broken = (rest: string): Files =>
    depotFiles({ 'state/more.jsonl': `{"id":1}\n{${rest}\n` });

  it.each([
    ['other', broken('"id":2'), broken('"id":3')],
    ['the same', broken('"id":2'), broken('"id":2')],
  ])('leave the answer open where %s lines were not read', async (_name, before, after) => {
    const report = await diff(before, after);
    expect(report).toMatchObject({ differs: null, scores: { answer: 'unsure' } });
    expect(report.warnings).toEqual([
      expect.stringMatching(/^fixture: state\/more.jsonl.*2/),
      expect.stringMatching(/^later: state\/more.jsonl.*2/),
    ]);
    expect(describeDiff(report)[0]).toBe('Neither release was read in full.');
  });

  it('are given for a line that was set aside, which is no difference', async () => {
    const table = 'id,v\n1,5\n2,7\n';
    const report = await diff({ 't.csv': table }, { 't.csv': `${table}Total,12\n` });
    expect(report).toMatchObject({ differs: false, after: { complete: true } });
    expect(report.warnings).toEqual([expect.stringMatching(/^later: .*line of totals/)]);
  });
});

it.each([
  ['id', { added: 0, removed: 1, changed: 1 }],
  [null, { added: 1, removed: 2, changed: 0 }],
])('a table too wide for one join is compared whole, with the key %s', async (key, counts) => {
  const names = Array.from({ length: 450 }, (_, at) => `c${at}`);
  const row = (id: number, changed: object = {}): object => ({
    id,
    ...Object.fromEntries(names.map((name) => [name, 1])),
    ...changed,
  });
  const files = (...rows: object[]): Files => ({
    'manifest.json': JSON.stringify({ format: 'waybill/1', tables: { t: { key } } }),
    'state/t.jsonl': jsonLinesText(rows),
  });
  const { tables } = await diff(
    files(row(1), row(2), row(3)),
    files(row(1), row(2, { c0: 2, c449: null })),
  );
  expect(tables.changed[0]?.counts).toEqual(counts);
  const cells = tables.changed[0]?.rows.changed.flatMap((one) =>
    one.cells.map(({ column }) => column),
  );
  expect(cells).toEqual(key ? ['c0', 'c449'] : []);
});
